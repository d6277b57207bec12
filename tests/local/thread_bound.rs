use std::rc::Rc;

use objc_core::{ThreadBound, drop_handed_over};

use crate::views::elsewhere;

#[test]
fn only_its_own_thread_reaches_the_value() {
    let mut bound = ThreadBound::new(Rc::new(7));
    bound = elsewhere(move || {
        assert!(bound.get().is_none() && bound.get_mut().is_none());
        assert!(format!("{bound:?}").ends_with("of another thread>"));
        bound.into_inner().unwrap_err()
    });
    *bound.get_mut().unwrap() = Rc::new(8);
    assert_eq!(format!("{bound:?}"), "8");
    assert_eq!(*bound.into_inner().unwrap(), 8);
}

#[test]
fn the_value_is_dropped_once_and_on_its_own_thread() {
    let counted = Rc::new(());
    let [here, there] = [(); 2].map(|()| ThreadBound::new(Rc::clone(&counted)));
    drop(here);
    elsewhere(|| drop(there));
    assert_eq!(Rc::strong_count(&counted), 2);
    assert_eq!([drop_handed_over(), drop_handed_over()], [1, 0]);
    assert_eq!(Rc::strong_count(&counted), 1);
}
