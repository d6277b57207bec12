//! Raw, reserved and non-ASCII names, and names that the expansions use too.

use objc_core::prelude::*;

use crate::selectors;

#[objc_class]
#[derive(Default)]
struct Token {
    base: Object,
    #[property]
    r#box: Ivar<u32>,
}

#[objc_methods]
impl Token {
    fn r#type(&self) -> u32 {
        1
    }

    #[selector("self")]
    fn itself(&self) -> u32 {
        2
    }

    fn r#move(&self, by: u32, r#in: u32) -> u32 {
        by * r#in
    }

    fn größe(&self, höhe: u32, 幅: u32) -> u32 {
        höhe * 幅
    }

    fn pair(&self, (a, b): (u32, u32), _: u32, _unused: u32, argument_1: u32) -> u32 {
        a + b + argument_1
    }

    #[expect(clippy::just_underscores_and_digits)]
    fn numbered(&self, _0: u32, _1: u32) {}

    fn clash(&self, this: u32, sel: u32, args: u32, mut object: u32, class: u32) -> u32 {
        object += this + sel + args + class;
        object
    }
}

fn token() -> (Id<Token>, Id<Object>) {
    let token = Id::new(Token::default());
    (token.clone(), Id::upcast(token))
}

#[test]
fn raw_bare_and_string_spellings_are_one_selector() {
    assert_eq!([sel!(r#type), sel!(type), sel!("type")], [Sel::new("type"); 3]);
    assert_eq!([sel!(self), sel!("self")], [Sel::new("self"); 2]);
    assert_eq!([sel!(r#move:r#in:), sel!(move:in:), sel!("move:in:")], [Sel::new("move:in:"); 3]);
    assert_eq!([sel!(größe:幅:), sel!("größe:幅:")], [Sel::new("größe:幅:"); 2]);
    assert_eq!([sel!(pair::unused:), sel!("pair::unused:")], [Sel::new("pair::unused:"); 2]);
}

#[test]
fn reserved_words_are_sent_raw_or_bare() {
    let (token, any) = token();
    assert_eq!([token.r#type(), msg_send![token, type], msg_send![any, r#type]], [1; 3]);
    assert_eq!([token.itself(), msg_send![token, self], msg_send![any, self]], [2; 3]);
    assert_eq!(
        [msg_send![token, r#move: 2, in: 3], msg_send![any, move: 2u32, r#in: 3u32]],
        [6; 2]
    );
    msg_send![any, set_box: 7u32 => ()];
    assert_eq!([token.r#box(), msg_send![any, box]], [7; 2]);
}

#[test]
fn names_may_be_in_any_script() {
    let (token, any) = token();
    assert_eq!([msg_send![token, größe: 2, 幅: 3], msg_send![any, größe: 2u32, 幅: 3u32]], [6; 2]);
}

#[test]
fn a_parameter_that_is_a_pattern_has_an_empty_label() {
    let (token, _) = token();
    assert_eq!(token.pair((1, 2), 0, 0, 4), 7);
    assert_eq!(msg_send![token, pair: (1, 2), : 0, unused: 0, argument_1: 4], 7);
}

#[test]
fn a_label_keeps_the_underscore_that_makes_it_a_name() {
    assert!(token().1.responds_to(sel!(numbered:_1:)));
}

#[test]
fn the_callers_variables_are_never_the_expansions() {
    let (token, any) = token();
    let (object, address, selector, key, slot, context, original) =
        (1u32, 2u32, 3u32, 4u32, 5u32, 6, 7);
    let message = sel!(clash:sel:args:object:class:);
    assert_eq!(
        msg_send![token, clash: object, sel: address, args: selector, object: key, class: slot],
        15
    );
    assert_eq!(
        msg_send![any, (message): object, address, selector, key, slot; fn(u32, u32, u32, u32, u32) -> u32],
        15
    );

    let body = imp!(|_: &Token, argument_1: u32, argument_0: u32| -> u32 {
        original!(argument_1 + slot, argument_0 + context) + original
    });
    let _guard = token.intercept(sel!(move:in:), body).unwrap();
    assert_eq!(token.r#move(1, 2), 6 * 8 + 7);
}

#[test]
#[expect(non_camel_case_types)]
fn classes_categories_and_protocols_may_have_raw_names() {
    #[objc_class]
    #[derive(Default)]
    struct r#struct {
        base: Object,
    }

    #[objc_protocol]
    trait r#trait {
        fn r#loop(&self) -> u32;
    }

    #[objc_category(r#impl)]
    impl r#trait for r#struct {
        fn r#loop(&self) -> u32 {
            3
        }
    }

    let class = Class::named("struct").unwrap();
    assert_eq!(selectors(class), ["loop"]);
    assert_eq!(
        (class.protocols()[0].name(), class.categories()[0].about().name),
        ("trait", "impl")
    );
    assert_eq!(msg_send![Id::new(r#struct::default()), loop], 3);
}
