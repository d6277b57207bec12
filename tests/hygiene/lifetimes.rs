//! A lifetime means the same to the runtime however it is spelled.

use objc_core::prelude::*;

/// Invokes each message twice on its keeper, and answers whether the second time worked.
#[objc_class]
#[derive(Default)]
struct Repeater {
    base: Object,
    keeper: Id<Keeper>,
}

impl Forward for Repeater {
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        invocation.invoke_with_target(&self.keeper).unwrap();
        let repeated = invocation.invoke_with_target(&self.keeper).is_ok();
        invocation.set_result(repeated);
    }
}

#[objc_class]
#[derive(Default)]
struct Keeper {
    base: Object,
    kept: Ivar<Vec<&'static mut u32>>,
}

#[objc_methods]
impl Keeper {
    fn keep(&self, number: &'static mut u32) -> bool {
        self.kept.update(|kept| kept.push(number));
        true
    }

    fn bump(&self, number: &mut u32) -> bool {
        *number += 1;
        true
    }
}

#[test]
fn a_unique_borrow_that_is_static_by_another_name_is_passed_once() {
    fn give<'forever: 'static>(to: &Object, number: &'forever mut u32) -> bool {
        msg_send![to, keep: number; fn(&'forever mut u32) -> bool]
    }

    let repeater = Id::new(Repeater::default());
    assert!(!give(&repeater, Box::leak(Box::new(0))));
    assert_eq!(repeater.keeper.kept.with(Vec::len), 1);
}

#[test]
fn a_short_borrow_with_a_name_is_passed_again() {
    let (repeater, mut number) = (Id::new(Repeater::default()), 0);
    assert!(msg_send![repeater, bump: &mut number; for<'a> fn(&'a mut u32) -> bool]);
    assert_eq!(number, 2);
}
