//! Associated values, key-value coding and observing.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use objc_core::AttachmentKey;
use objc_core::prelude::*;

use super::Suite;
use super::classes::object;
use super::objects::keep;

#[objc_class]
#[derive(Default)]
struct Account {
    base: Object,
    #[property]
    pub balance: Ivar<i64>,
    #[property]
    pub partner: Ivar<Option<Id<Account>>>,
}

static NUMBER: AssociatedKey<i64> = AssociatedKey::new();
static OBJECT: AssociatedKey<Id<Account>> = AssociatedKey::new();
static ATTACHED: AttachmentKey<i64> = AttachmentKey::new();

fn number(value: Value) -> i64 {
    let Value::Int(number) = value else { panic!("{value} is no integer") };
    number as i64
}

pub fn add(suite: &mut Suite) {
    let row = "associated_get";
    let [numbered, linked, attached] = [(); 3].map(|()| object::<Account>());
    numbered.set_associated(&NUMBER, 1);
    linked.set_associated(&OBJECT, Id::default());
    attached.attach(&ATTACHED, || 1);
    suite.add(row, "number", numbered, |it, _, x| x + it.associated(&NUMBER).unwrap());
    suite.add(row, "object, retained", linked, |it, _, x| keep(it.associated(&OBJECT), x));
    suite.add(row, "object, borrowed", linked, |it, _, x| {
        x + it.with_associated(&OBJECT, |object| i64::from(object.is_some()))
    });
    suite.add(row, "attachment", attached, |it, _, x| x + it.attachment(&ATTACHED).unwrap());

    let account = object::<Account>();
    account.set_partner(Some(Id::default()));
    suite.add("value_for_key", "string", (account, "balance"), |(it, key), _, x| {
        x + number(it.value_for_key(key).unwrap())
    });
    suite.add("key_value_coding", "set", (account, "balance"), |(it, key), _, x| {
        keep(it.set_value_for_key(key, x.into()), x)
    });
    suite.add("key_value_coding", "path of 2", (account, "partner.balance"), |(it, path), _, x| {
        x + number(it.value_for_key_path(path).unwrap())
    });

    static SEEN: AtomicU64 = AtomicU64::new(0);
    let count = || SEEN.store(SEEN.load(Relaxed) + 1, Relaxed);
    let [typed, by_path] = [(); 2].map(|()| object::<Account>());
    typed.observe(key!(Account.balance), move |_| count()).unwrap().forever();
    by_path.observe("balance", move |_| count()).unwrap().forever();
    for (variant, observed) in [("typed key", typed), ("string", by_path)] {
        suite.add("observed_set", variant, observed, |it, i, x| keep(it.set_balance(i as i64), x));
    }
    suite.add("unobserved_set", "typed", account, |it, i, x| keep(it.set_balance(i as i64), x));
    let other_key = object::<Account>();
    other_key.observe(key!(Account.partner), move |_| count()).unwrap().forever();
    suite.add("unobserved_set", "another key is observed", other_key, |it, i, x| {
        keep(it.set_balance(i as i64), x)
    });
}
