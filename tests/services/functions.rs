//! Methods that are found by name once and called often.

use std::error::Error;

use objc_core::prelude::*;
use objc_core::{SendErrorKind, ValueError};

#[objc_class]
#[derive(Default)]
struct Scale {
    base: Object,
}

#[objc_methods]
impl Scale {
    pub fn weigh(&self, count: u8, each: f32, is_wet: bool) -> f64 {
        f64::from(count) * f64::from(each) + f64::from(is_wet)
    }
}

#[objc_class]
#[derive(Default)]
struct Judge {
    base: Object,
}

#[objc_methods]
impl Judge {
    pub fn weigh(&self, count: i64, each: f64, is_wet: bool) -> String {
        format!("{count} {each} {is_wet}")
    }
}

#[objc_class]
#[derive(Default)]
struct Miser {
    base: Object,
}

#[objc_methods]
impl Miser {
    fn weigh(&self, _count: u8, _each: f32, _is_wet: bool) -> f64 {
        0.0
    }
}

#[objc_class]
struct Porter {
    base: Proxy,
    target: Id<Object>,
}

impl Forward for Porter {
    fn forwarding_target(&self, _: Sel) -> Option<Id<Object>> {
        Some(self.target.clone())
    }
}

fn load(count: i32) -> [Value; 3] {
    [count.into(), 0.5.into(), true.into()]
}

#[test]
fn a_function_follows_changes_and_checks_each_call() -> Result<(), Box<dyn Error>> {
    let scale = Id::new(Scale::default());
    let weigh = scale.function("weigh", 3)?;
    for _ in 0..3 {
        assert_eq!(weigh.call(&scale, &load(4))?, 3.0.into());
        assert_eq!(weigh.call(&scale, &[4.0.into(), 1.into(), false.into()])?, 4.0.into());
        assert_eq!(weigh.send::<f64>(&scale, (2u8, 1f32, false))?, 2.0);
        let unfit = weigh.call(&scale, &load(256)).unwrap_err();
        assert!(unfit.source().unwrap().is::<ValueError>());
        assert_eq!(weigh.call(&scale, &load(4)[..2]).unwrap_err().kind(), SendErrorKind::Mismatch);
    }
    let fixed = imp!(|_: &Scale, _: u8, _: f32, _: bool| -> f64 { -1.0 });
    let guard = scale.intercept(weigh.selector(), fixed)?;
    assert_eq!(weigh.call(&scale, &load(4))?, (-1.0).into());
    drop(guard);
    assert_eq!(weigh.call(&scale, &load(4))?, 3.0.into());
    Ok(())
}

#[test]
fn a_function_serves_any_receiver_whose_method_is_public() -> Result<(), Box<dyn Error>> {
    let weigh = Id::new(Scale::default()).function("weigh", 3)?;
    let behind_proxy = |target| Id::new(Porter { base: Proxy::new(), target });
    let (judge, miser) = (Id::new(Judge::default()), Id::new(Miser::default()));
    for _ in 0..3 {
        assert_eq!(miser.weigh(0, 0.0, false), 0.0);
        assert_eq!(weigh.call(&judge, &load(300))?, "300 0.5 true".into());
        assert!(weigh.call(&miser, &load(1)).unwrap_err().to_string().contains("not `pub`"));
        assert!(weigh.send::<f64>(&miser, (2u8, 1f32, false)).is_err());
    }
    let proxy = behind_proxy(Id::upcast(judge));
    assert_eq!(weigh.call(proxy.as_object(), &load(1))?, "1 0.5 true".into());
    assert!(weigh.call(behind_proxy(Id::upcast(miser)).as_object(), &load(1)).is_err());
    let unknown = weigh.call(&Id::new(Object::new()), &load(1)).unwrap_err();
    assert_eq!(unknown.kind(), SendErrorKind::Unrecognized);
    Ok(())
}
