//! Classes and bodies that several topics use. No test changes the classes that are declared here.

use objc_core::SendErrorKind;
use objc_core::prelude::*;

use crate::support::DropToken;

/// Declares a hierarchy for one test to change: `Leaf: Sub: Base`, and `Sibling: Base`.
macro_rules! family {
    () => {
        #[objc_class]
        #[derive(Default)]
        struct Base {
            base: Object,
        }

        #[objc_methods]
        impl Base {
            fn a(&self) -> String {
                "a".into()
            }

            fn b(&self) -> String {
                "b".into()
            }

            fn double(&self, n: u32) -> u32 {
                n * 2
            }

            #[class_method]
            fn kind(_: Class) -> String {
                "kind".into()
            }
        }

        #[objc_class]
        #[derive(Default)]
        struct Sub {
            base: Base,
        }

        #[objc_methods]
        impl Sub {
            fn super_a(&self) -> String {
                msg_send![super(self), a]
            }

            #[class_method]
            fn super_kind(class: Class) -> String {
                msg_send![super(class), kind]
            }
        }

        #[objc_class]
        #[derive(Default)]
        struct Leaf {
            base: Sub,
        }

        #[objc_class]
        #[derive(Default)]
        struct Sibling {
            base: Base,
        }
    };
}
pub(crate) use family;

pub fn new<T: ObjcClass + Default>() -> Id<T> {
    Id::default()
}

/// A body that returns `text`.
pub fn says(text: &'static str) -> Imp {
    imp!(|_: &Object| -> String { text.into() })
}

/// A body that returns `label(…)`, with the next in line's result inside.
pub fn wraps(label: &'static str) -> Imp {
    imp!(|_: &Object| -> String { format!("{label}({})", original!()) })
}

/// A body that returns the selector that was sent.
pub fn says_selector() -> Imp {
    imp!(|_: &Object| -> String { current_selector!().to_string() })
}

#[track_caller]
pub fn failure<T>(outcome: Result<T, SendError>) -> SendErrorKind {
    outcome.err().expect("the send fails").kind()
}

pub fn own_selectors(class: Class) -> Vec<&'static str> {
    class.methods().iter().map(|method| method.selector().name()).collect()
}

/// The object at the end of a forwarded message.
#[objc_class]
#[derive(Default)]
pub struct Account {
    base: Object,
    pub balance: Ivar<u32>,
    pub notes: Ivar<Vec<String>>,
}

#[objc_methods]
impl Account {
    pub fn deposit(&self, amount: u32) -> u32 {
        self.balance.set(self.balance.get() + amount);
        self.balance.get()
    }

    pub fn deposit_many(&self, amount: u32, times: u32) -> u32 {
        self.deposit(amount * times)
    }

    pub fn deposit_all(&self, amounts: &[u32], note: &str) -> u32 {
        self.note(note.into());
        self.deposit(amounts.iter().sum())
    }

    pub fn note(&self, note: String) {
        self.notes.update(|notes| notes.push(note));
    }

    pub fn read_into(&self, balance: &mut u32) {
        *balance = self.balance.get();
    }

    pub fn copy_from(&self, other: &Account) -> u32 {
        self.deposit(other.balance.get())
    }

    pub fn itself(&self) -> Id<Account> {
        self.to_id()
    }

    pub fn currency(&self) -> &str {
        "euro"
    }

    pub fn echo(&self, token: DropToken) -> DropToken {
        token
    }

    pub fn explode(&self, _token: DropToken) -> DropToken {
        panic!("exploded")
    }
}

/// Names another object as the target of every message.
#[objc_class]
#[derive(Default)]
pub struct Relay {
    base: Object,
    pub next: Ivar<Option<Id<Object>>>,
}

impl Forward for Relay {
    fn forwarding_target(&self, _: Sel) -> Option<Id<Object>> {
        self.next.get()
    }
}

pub fn relay(next: &Object) -> Id<Relay> {
    Id::new(Relay { base: Object::new(), next: Some(next.to_id()).into() })
}

/// Hands every message to a closure.
#[objc_class]
pub struct Handler {
    base: Object,
    handle: Box<dyn Fn(&mut Invocation<'_>) + Send + Sync>,
}

impl Forward for Handler {
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        (self.handle)(invocation);
    }
}

pub fn handler(handle: impl Fn(&mut Invocation<'_>) + Send + Sync + 'static) -> Id<Handler> {
    Id::new(Handler { base: Object::new(), handle: Box::new(handle) })
}

/// A [`Handler`] that invokes every message on `next`.
pub fn invoker(next: &Object) -> Id<Handler> {
    let next = next.to_id();
    handler(move |invocation| invocation.forward_to(&next))
}
