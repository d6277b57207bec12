//! One message that has no method, taken through every stage that could still handle it.

use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Penguin {
    base: Object,
}

impl Resolve for Penguin {
    fn resolve_instance_method(class: Class, selector: Sel) -> bool {
        println!("1. resolve_instance_method: {class} could add `{selector}` now");
        false
    }
}

impl Forward for Penguin {
    fn forwarding_target(&self, selector: Sel) -> Option<Id<Object>> {
        println!("2. forwarding_target: another object could take `{selector}`");
        None
    }

    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        println!("3. forward_invocation: a handler could use {:?}", invocation.arguments());
        // The root's handler gives up.
        msg_send![super(self), forward_invocation: invocation];
    }

    fn does_not_recognize(&self, selector: Sel) {
        println!("4. does_not_recognize: nothing handled `{selector}`");
    }
}

fn main() {
    let penguin = Id::new(Penguin::default());
    if let Err(error) = try_msg_send![penguin, fly_to: "the pole", speed: 40u32 => ()] {
        println!("5. the sender gets an error: {:?}", error.kind());
    }
}
