use std::time::{Duration, Instant};

use objc_core::prelude::*;
use objc_core::{CallError, Signature};

use crate::people::{Person, person, stand_in};
use crate::support::assert_mentions;

#[derive(Clone, Debug)]
pub struct Percent(u8);

impl std::str::FromStr for Percent {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim_end_matches('%').parse().map(Self)
    }
}

pub struct Receipt;

#[objc_class]
#[derive(Default)]
pub struct Shop {
    base: Object,
    sign: String,
}

#[objc_methods]
impl Shop {
    pub fn order(&self, item: &str, count: u8) -> String {
        item.repeat(count.into())
    }

    #[selector("order:")]
    pub fn order_one(&self, item: String) -> String {
        item
    }

    pub fn ship(&self, _item: &str, by_air: bool) -> bool {
        by_air
    }

    #[selector("ship:days:")]
    pub fn ship_within(&self, _item: &str, days: u8) -> u8 {
        days
    }

    pub fn discount(&self, rate: Percent, code: Option<&str>, floor: Option<u8>) -> String {
        format!("{} {code:?} {floor:?}", rate.0)
    }

    pub fn serve(&self, customer: &Person) -> String {
        customer.name()
    }

    pub fn sum(&self, prices: &[u32]) -> u32 {
        prices.iter().sum()
    }

    pub fn sign(&self) -> &str {
        &self.sign
    }

    pub fn echo<'a>(&self, text: &'a str) -> &'a str {
        text
    }

    pub fn restock(&self, shelf: &mut String) {
        shelf.push('x');
    }

    pub fn close_at(&self, _time: Instant) {}

    pub fn wait(&self, time: Duration) -> Duration {
        time
    }

    pub fn receipt(&self) -> Receipt {
        Receipt
    }

    fn open_till(&self) {}

    pub(crate) fn count_till(&self) {}

    #[class_method]
    pub fn kind(class: Class) -> String {
        class.name().to_lowercase()
    }
}

/// Forwards to its target, as an object or as a proxy.
#[objc_class]
#[derive(Default)]
struct Agent {
    base: Object,
    target: Ivar<Weak<Object>>,
}

#[objc_class]
struct Relay {
    base: Proxy,
    target: Id<Agent>,
}

impl Forward for Agent {
    fn forwarding_target(&self, _: Sel) -> Option<Id<Object>> {
        self.target.get().upgrade()
    }
}

impl Forward for Relay {
    fn forwarding_target(&self, _: Sel) -> Option<Id<Object>> {
        Some(Id::upcast(self.target.clone()))
    }
}

fn agent_for(target: &Object) -> Id<Agent> {
    Id::new(Agent { base: Object::new(), target: target.to_weak().into() })
}

pub fn shop() -> Id<Shop> {
    Id::new(Shop { base: Object::new(), sign: "open".into() })
}

#[test]
fn a_method_is_named_by_its_selector_or_by_its_keyword_and_count() {
    let call = |name, arguments: &[Value]| shop().call_by_name(name, arguments).unwrap();
    assert_eq!(call("order:count:", &["a".into(), 2.into()]), "aa".into());
    assert_eq!(call(" order ", &["a".into(), 3.0.into()]), "aaa".into());
    assert_eq!(call("order", &["a".into()]), "a".into());
    assert_eq!(Class::of::<Shop>().call_by_name("kind", &[]).unwrap(), "shop".into());
}

#[test]
fn a_keyword_that_fits_two_methods_is_an_error_naming_both() {
    let error = shop().call_with_text("ship", &["a", "true"]).unwrap_err();
    assert_mentions(error, &["`ship:by_air:`", "`ship:days:`"]);
    assert_eq!(shop().call_with_text("ship:days:", &["a", "2"]).unwrap(), 2.into());
}

#[test]
fn objects_slices_and_other_types_go_in_and_out() {
    let call = |name, argument| shop().call_by_name(name, &[argument]).unwrap();
    assert_eq!(call("serve", person("Ann").into()), "Ann".into());
    assert_eq!(call("sum", Value::new(vec![1_u32, 2])), 3.into());
    assert_eq!(call("wait", Value::new(Duration::MAX)).to(), Ok(Duration::MAX));
    assert_eq!(shop().call_by_name("sign", &[]).unwrap(), "open".into());
    assert_eq!(shop().call_by_name("receipt", &[]).unwrap().to_string(), "<Receipt>");
}

#[test]
fn text_is_parsed_with_the_parameters_own_from_str() {
    let call = |words: [&str; 3]| shop().call_with_text("discount", &words);
    assert_eq!(call(["5%", "vip", "nil"]).unwrap(), "5 Some(\"vip\") None".into());
    assert_eq!(call(["5", "nil", "2"]).unwrap(), "5 None Some(2)".into());
    assert_mentions(
        call(["five", "", "2"]).unwrap_err(),
        &["argument 0", "`Percent`", "invalid digit"],
    );
    assert_mentions(
        shop().call_with_text("close_at", &["noon"]).unwrap_err(),
        &["`Instant`", "FromStr"],
    );
    assert_mentions(shop().call_with_text("wait", &["1s"]).unwrap_err(), &["`Duration`", "1s"]);
}

#[test]
fn a_wrong_name_count_or_type_is_an_error() {
    let error = |name, arguments: &[Value]| shop().call_by_name(name, arguments).unwrap_err();
    assert_mentions(error("recipt", &[]), &["`Shop`", "\"recipt\"", "did you mean `receipt`?"]);
    assert!(matches!(error("kind", &[]), CallError::Unknown { .. }));
    assert!(matches!(error("serve", &[]), CallError::Count { given: 0, .. }));
    assert!(matches!(error("sign", &vec![Value::Nil; 99]), CallError::Count { given: 99, .. }));
    assert!(matches!(
        error("order", &["a".into(), 256.into()]),
        CallError::Argument { index: 1, .. }
    ));
    for (name, argument) in
        [("serve", shop().into()), ("serve", Value::Nil), ("restock", "".into())]
    {
        assert!(matches!(error(name, &[argument]), CallError::Argument { index: 0, .. }));
    }
    assert!(matches!(error("echo", &["a".into()]), CallError::Send(_)));
}

#[test]
fn only_pub_methods_can_be_called_or_are_suggested() {
    for name in ["open_till", "count_till"] {
        assert!(matches!(shop().call_by_name(name, &[]), Err(CallError::NotPublic { .. })));
        assert!(stand_in(&shop()).call_by_name(name, &[]).is_err());
    }
    assert!(!shop().call_by_name("open_til", &[]).unwrap_err().to_string().contains("open_till"));
}

#[test]
fn a_value_outside_an_id_gives_an_error() {
    for name in ["sign", "order", "no such name"] {
        assert_mentions(Shop::default().call_by_name(name, &[]).unwrap_err(), &["#[init]"]);
    }
}

#[test]
fn a_call_follows_forwarding_targets_and_proxies() {
    let shop = shop();
    let proxy = stand_in(&shop);
    for receiver in [&**agent_for(&shop), &*proxy, &**agent_for(&proxy)] {
        assert_eq!(receiver.call_with_text("order", &["a", "2"]).unwrap(), "aa".into());
    }
    assert_eq!(proxy.call_by_name("fee", &[]).unwrap(), 5.into());
}

#[test]
fn a_cycle_of_targets_through_a_proxy_is_an_error() {
    let agent = Id::<Agent>::default();
    let relay = Id::new(Relay { base: Proxy::new(), target: agent.clone() });
    for proxy in [Id::upcast(relay), stand_in(&agent)] {
        agent.target.set(Id::downgrade(&proxy));
        assert!(
            agent.call_by_name("sign", &[]).is_err() && proxy.call_by_name("sign", &[]).is_err()
        );
    }
}

#[test]
fn an_object_can_name_the_signatures_that_its_handler_accepts() {
    #[objc_class]
    #[derive(Default)]
    struct Stall {
        base: Object,
    }

    #[objc_methods]
    impl Stall {
        pub fn signature_for(&self, selector: Sel) -> Option<&'static Signature> {
            Class::of::<Shop>().method_signature(selector)
        }
    }

    impl Forward for Stall {
        fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
            invocation.forward_to(&shop());
        }
    }

    let stall = Id::<Stall>::default();
    assert_eq!(stall.call_with_text("order", &["a"]).unwrap(), "a".into());
    assert_eq!(agent_for(&stall).call_with_text("order", &["a"]).unwrap(), "a".into());
}
