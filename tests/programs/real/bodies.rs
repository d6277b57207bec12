//! The closures that a program installs.

use objc_core::prelude::*;

use super::classes::sel;
use super::nested;
use super::world::{log, name, object, side_of, spend};
use crate::program::{Body, Receiver, Resolver, mix};

pub fn method(body: Body) -> Imp {
    let Body { id, step, original } = body;
    let begin = move |this: &Object, selector: Sel, n: u32| {
        log(format!("body {id} {} {selector} {n}", name(this)));
        nested(step.as_deref(), this);
    };
    if original {
        imp!(|this: &Object, n: u32| -> u32 {
            begin(this, current_selector!(), n);
            mix(id, original!(n + 1))
        })
    } else {
        imp!(|this: &Object, n: u32| -> u32 {
            begin(this, current_selector!(), n);
            mix(id, n)
        })
    }
}

pub fn resolver(owner: Class, meta: bool, resolver: Resolver) -> Imp {
    let Resolver { selectors, body, to_owner, answer } = resolver;
    imp!(|class: Class, selector: Sel| -> bool {
        log(format!("resolve {} {class} {selector}", body.id));
        if selectors.iter().any(|&it| sel(it) == selector) {
            let side = side_of(if to_owner { owner } else { class }, meta);
            side.add_method(selector, method(body.clone())).unwrap();
        }
        answer
    })
}

pub fn target(target: Receiver) -> Imp {
    imp!(|this: &Object, selector: Sel| -> Option<Id<Object>> {
        log(format!("target {} {selector}", name(this)));
        spend().then(|| object(target, this))
    })
}

pub fn handler(relay: Option<Receiver>) -> Imp {
    imp!(|this: &Object, invocation: &mut Invocation<'_>| {
        let n = *invocation.argument::<u32>(0).unwrap();
        log(format!("handler {} {} {n}", name(this), invocation.selector()));
        match relay.filter(|_| spend()) {
            Some(relay) => invocation.forward_to(&object(relay, this)),
            None => invocation.set_result(mix(0, n)),
        }
    })
}
