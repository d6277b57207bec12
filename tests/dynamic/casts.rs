//! Objects pass between handle types in the same way on a call site's first send, which compares the
//! signatures, and on later ones, which follow a plan.

use objc_core::prelude::*;

use crate::Outcome;
use crate::fixtures::{Account, new};
use crate::support::{DropCounter, DropToken, assert_mentions, panic_of};

#[objc_protocol]
trait Marked {}

#[objc_class]
#[derive(Default)]
struct Card {
    base: Object,
    token: DropToken,
}

#[objc_methods]
impl Marked for Card {}

#[objc_class]
#[derive(Default)]
struct Dealer {
    base: Object,
    held: Option<Id<Object>>,
}

/// Those that take a card return how many handles it has meanwhile.
#[objc_methods]
impl Dealer {
    fn own(&self, card: Id<Card>) -> usize {
        Id::strong_count(&card)
    }

    fn borrow(&self, card: &Card) -> usize {
        handles(card)
    }

    fn maybe(&self, card: Option<&Card>) -> usize {
        card.map_or(0, |card| handles(card.as_object()))
    }

    fn marked(&self, card: Id<dyn Marked>) -> usize {
        Id::strong_count(&card)
    }

    fn both(&self, owned: Id<Card>, _lent: &Card, _token: DropToken) -> Id<Object> {
        Id::upcast(owned)
    }

    fn fumble(&self, _card: &Card) {
        panic!("fumbled")
    }

    fn give(&self) -> Option<Id<Object>> {
        self.held.clone()
    }

    fn show(&self) -> Option<&Object> {
        self.held.as_deref()
    }
}

fn handles(object: &Object) -> usize {
    Id::strong_count(&object.to_id()) - 1
}

fn any<T: ObjcClass + Default>() -> Id<Object> {
    new::<T>().as_object().to_id()
}

fn holding(held: Option<&Id<Object>>) -> Id<Object> {
    Id::upcast(Id::new(Dealer { base: Object::new(), held: held.cloned() }))
}

/// What `send` gives every time.
#[track_caller]
fn always<T: PartialEq + std::fmt::Debug>(
    send: impl Fn() -> Result<T, SendError>,
) -> Result<T, String> {
    let [first, second, third] = [(); 3].map(|()| send().map_err(|error| error.to_string()));
    assert_eq!([&second, &third], [&first; 2]);
    first
}

#[test]
fn an_argument_is_retained_or_lent_as_the_method_needs() {
    let (dealer, card) = (any::<Dealer>(), any::<Card>());
    assert_eq!(always(|| try_msg_send![dealer, own: card.clone() => usize]), Ok(2));
    assert_eq!(always(|| try_msg_send![dealer, own: &*card => usize]), Ok(2));
    assert_eq!(always(|| try_msg_send![dealer, own: Some(&*card) => usize]), Ok(2));
    assert_eq!(always(|| try_msg_send![dealer, borrow: &*card => usize]), Ok(1));
    assert_eq!(always(|| try_msg_send![dealer, borrow: card.clone() => usize]), Ok(2));
    assert_eq!(always(|| try_msg_send![dealer, maybe: Some(card.clone()) => usize]), Ok(2));
    assert_eq!(always(|| try_msg_send![dealer, maybe: None::<Id<Object>> => usize]), Ok(0));
    assert_eq!(always(|| try_msg_send![dealer, marked: &*card => usize]), Ok(2));
    assert_eq!(Id::strong_count(&card), 1);
}

#[test]
fn a_refused_argument_drops_the_others_and_retains_none() {
    let (dealer, card, account) = (any::<Dealer>(), any::<Card>(), any::<Account>());
    let drops = DropCounter::new();
    let send = |lent: Option<&Id<Object>>| try_msg_send![dealer, both: &*card, lent: lent.cloned(), token: drops.token() => Id<Card>];
    assert_mentions(always(|| send(Some(&account))).unwrap_err(), &["`Account`", "Card"]);
    assert_mentions(always(|| send(None)).unwrap_err(), &["nil", "Card"]);
    assert!(always(|| send(Some(&card))).unwrap().is(&card));
    assert_eq!((drops.count(), Id::strong_count(&card), Id::strong_count(&account)), (9, 1, 1));

    let unmarked = always(|| try_msg_send![dealer, marked: &*account => usize]);
    assert_mentions(unmarked.unwrap_err(), &["`Account`", "Marked"]);
    let detached = always(|| try_msg_send![dealer, own: &Object::new() => usize]);
    assert_mentions(detached.unwrap_err(), &["not inside an `Id`"]);
}

#[test]
fn an_id_that_is_lent_to_a_method_that_panics_is_released() {
    let (dealer, drops) = (any::<Dealer>(), DropCounter::new());
    for round in 1..=3 {
        let card = Id::new(Card { base: Object::new(), token: drops.token() });
        assert_eq!(panic_of(|| msg_send![dealer, fumble: card => ()]).message, "fumbled");
        assert_eq!(drops.count(), round);
    }
}

#[test]
fn a_result_is_retained_if_it_passes_and_released_if_it_does_not() {
    let (card, account) = (any::<Card>(), any::<Account>());
    for (held, passes) in [(Some(&card), true), (Some(&account), false), (None, false)] {
        let dealer = holding(held);
        let outcomes = [
            always(|| try_msg_send![dealer, give => Id<Card>].map(|it| it.is(&card))),
            always(|| try_msg_send![dealer, show => Id<Card>].map(|it| it.is(&card))),
            always(|| try_msg_send![dealer, give => Id<dyn Marked>].map(|it| it.is(&card))),
            always(|| try_msg_send![dealer, show; fn() -> &Card].map(|it| it.is(&card))),
        ];
        assert_eq!(outcomes.map(Result::ok), [passes.then_some(true); 4]);
    }
    let empty = holding(None);
    assert_eq!(always(|| try_msg_send![empty, show => Option<Id<Card>>]), Ok(None));
    assert_eq!((Id::strong_count(&card), Id::strong_count(&account)), (1, 1));
}

#[test]
fn a_method_that_comes_back_with_other_types_is_checked_against_those() -> Outcome {
    let class = ClassBuilder::new("Fickle", Class::of::<Object>())?.register()?;
    let (fickle, card, account) = (class.instantiate()?, any::<Card>(), any::<Account>());
    let send = |object: &Object| always(|| try_msg_send![fickle, take: object => u8]).ok();

    class.add_method(sel!(take:), imp!(|_: &Object, _card: &Card| -> u8 { 1 }))?;
    assert_eq!((send(&card), send(&account)), (Some(1), None));
    class.replace_method(sel!(take:), imp!(|_: &Object, _card: &Card| -> u8 { 2 }))?;
    assert_eq!((send(&card), send(&account)), (Some(2), None));
    let guard = fickle.intercept(sel!(take:), imp!(|_: &Object, _card: &Card| -> u8 { 3 }))?;
    assert_eq!((send(&card), send(&account)), (Some(3), None));
    drop(guard);

    class.remove_method(sel!(take:))?;
    assert_eq!((send(&card), send(&account)), (None, None));
    class.add_method(sel!(take:), imp!(|_: &Object, _account: &Account| -> u8 { 4 }))?;
    assert_eq!((send(&card), send(&account)), (None, Some(4)));
    class.remove_method(sel!(take:))?;
    class.add_method(sel!(take:), imp!(|_: &Object, _any: &Object| -> u8 { 5 }))?;
    assert_eq!((send(&card), send(&account)), (Some(5), Some(5)));
    Ok(())
}
