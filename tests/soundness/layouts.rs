//! Over-aligned and zero-sized types on every path, and values that move while they are dropped.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::{mem, ptr};

use objc_core::prelude::*;
use objc_core::{Argument, AttachmentKey, SendErrorKind};

use crate::fixtures::handler;

/// Passes a `$ty` along every path, and checks each one's address and that each is dropped once.
macro_rules! odd_type {
    ($test:ident, align($align:literal), $contents:ty) => {
        #[test]
        fn $test() {
            static LIVE: AtomicUsize = AtomicUsize::new(0);

            #[repr(align($align))]
            struct Odd(#[allow(dead_code, reason = "gives the type its size")] $contents);

            fn odd() -> Odd {
                LIVE.fetch_add(1, SeqCst);
                Odd(Default::default())
            }

            fn check(value: &Odd) {
                assert!(std::hint::black_box(ptr::from_ref(value)).is_aligned());
            }

            impl Drop for Odd {
                fn drop(&mut self) {
                    check(self);
                    LIVE.fetch_sub(1, SeqCst);
                }
            }

            #[objc_class]
            struct Holder {
                base: Object,
                field: Ivar<Odd>,
            }

            #[objc_methods]
            impl Holder {
                fn swap(&self, value: Odd) -> Odd {
                    self.field.replace(value)
                }
            }

            static ATTACHED: AttachmentKey<Odd> = AttachmentKey::new();
            let holder = Id::new(Holder { base: Object::new(), field: odd().into() });
            let weak = Id::downgrade(&holder);
            holder.field.with(check);
            check(holder.attach(&ATTACHED, odd));

            let target = holder.clone();
            let relay = handler(move |it| {
                check(it.argument(0).unwrap());
                it.set_argument(0, odd()).unwrap();
                it.forward_to(&target);
            });
            let send_each_way = || {
                for receiver in [holder.as_object(), &relay].repeat(2) {
                    msg_send![receiver, swap: odd() => Odd];
                    msg_send![receiver, swap: odd() => ()];
                    let result = receiver.perform_with(sel!(swap:), &mut [Argument::new(odd())]);
                    check(result.unwrap().get().unwrap());
                }
            };
            send_each_way();
            let captured = odd();
            let body = imp!(|_: &Holder, value: Odd| -> Odd {
                check(&captured);
                original!(value)
            });
            holder.intercept(sel!(swap:), body).unwrap().forever();
            send_each_way();

            drop((relay, holder));
            assert_eq!((LIVE.load(SeqCst), weak.upgrade()), (0, None));
        }
    };
}

odd_type!(a_zero_sized_type_is_dropped_once, align(1), ());
odd_type!(a_zero_sized_type_keeps_a_large_alignment, align(256), ());
odd_type!(a_small_type_keeps_an_alignment_above_a_word, align(16), u8);
odd_type!(a_large_type_keeps_a_large_alignment, align(512), [u64; 32]);

#[test]
fn a_superclass_part_that_drop_swaps_out_is_a_plain_value_of_its_own_type() {
    static ESCAPED: Mutex<Option<Base>> = Mutex::new(None);

    #[objc_class]
    #[derive(Default)]
    struct Base {
        base: Object,
        name: String,
    }

    #[objc_class]
    struct Sub {
        base: Base,
    }

    impl Drop for Sub {
        fn drop(&mut self) {
            *ESCAPED.lock().unwrap() = Some(mem::take(&mut self.base));
        }
    }

    let sub = Id::new(Sub { base: Base { base: Object::new(), name: "Rex".into() } });
    let weak = Id::downgrade(&sub);
    drop(sub);

    let escaped = ESCAPED.lock().unwrap().take().unwrap();
    assert!(escaped.downcast_ref::<Sub>().is_none());
    assert_eq!(try_msg_send![&escaped, is_proxy].unwrap_err().kind(), SendErrorKind::Detached);
    let reborn = Id::new(escaped);
    assert_eq!((reborn.class(), &*reborn.name), (Class::of::<Base>(), "Rex"));
    assert!(weak.upgrade().is_none());
}
