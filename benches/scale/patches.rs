//! Applying, replacing and removing patches of many methods, and replacing one many times.

use objc_core::Patch;
use objc_core::prelude::*;

use crate::hierarchy::{milliseconds, resident_bytes};

/// A patch that adds and intercepts each of `selectors`.
fn patch(class: Class, selectors: &[Sel]) -> Patch {
    let add = imp!(|_: &Object, x: i64| -> i64 { x + 1 });
    let wrap = imp!(|_: &Object, x: i64| -> i64 { original!(x) + 1 });
    selectors.iter().fold(Patch::new("scale"), |patch, &selector| {
        patch.add_method(class, selector, add.clone()).intercept(class, selector, wrap.clone())
    })
}

pub fn report() {
    let class = ClassBuilder::new("Patched", Class::of::<Object>()).unwrap().register().unwrap();
    let object = class.instantiate().unwrap();
    let apply = |selectors: &[Sel]| patch(class, selectors).apply().unwrap().forever();
    let send = |selector| assert_eq!(object.perform::<i64>(selector, (0_i64,)).unwrap(), 2);
    let selectors: Vec<_> = (0..10_000).map(|n| Sel::new(&format!("p{n}:"))).collect();

    println!("| Methods in a patch | Applied, ms | Replaced, ms | Removed, ms |");
    println!("|-:|-:|-:|-:|");
    for count in [1_000, 10_000] {
        let selectors = &selectors[..count];
        let (applied, ()) = milliseconds(|| apply(selectors));
        selectors.iter().copied().for_each(send);
        let (replaced, ()) = milliseconds(|| apply(selectors));
        let (removed, _) = milliseconds(|| Patch::remove("scale"));
        println!("| {count} | {applied:.1} | {replaced:.1} | {removed:.1} |");
    }

    println!("\n| Replacements of a patch | Each, with a send, µs | Bytes kept |");
    println!("|-:|-:|-:|");
    for count in [10_000, 100_000] {
        let before = resident_bytes();
        let (total, ()) = milliseconds(|| {
            for _ in 0..count {
                apply(&selectors[..1]);
                send(selectors[0]);
            }
        });
        let kept = resident_bytes().saturating_sub(before);
        println!("| {count} | {:.1} | {kept} |", total * 1e3 / f64::from(count));
    }
    println!();
}
