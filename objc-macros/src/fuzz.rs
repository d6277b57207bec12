//! Every macro on input with tokens removed, swapped and added: it may refuse, but never panics.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use quote::{ToTokens, quote};

use crate::paths::Core;
use crate::tokens::{regroup, size};
use crate::{block, class, errors, imp, protocol, selector, send};

#[derive(Clone, Copy, Debug)]
enum Macro {
    Class,
    Methods,
    Category,
    Protocol,
    Send,
    Sel,
    Imp,
}

impl Macro {
    /// The input of an attribute is its arguments, if it has any, in a group; then its item.
    fn expand(self, input: TokenStream) -> TokenStream {
        let core = syn::parse_quote!(objc_core);
        let attribute = |expand: fn(&Core, TokenStream, TokenStream) -> TokenStream| {
            let mut rest = input.clone().into_iter();
            match rest.next() {
                Some(TokenTree::Group(group)) => expand(&core, group.stream(), rest.collect()),
                _ => expand(&core, TokenStream::new(), input.clone()),
            }
        };
        match self {
            Self::Class => attribute(class::expand),
            Self::Methods => attribute(block::methods),
            Self::Category => attribute(block::category),
            Self::Protocol => attribute(protocol::expand),
            Self::Send => errors::expression(send::expand(quote!(#core send #input))),
            Self::Sel => errors::expression(selector::expand(quote!(#core #input))),
            Self::Imp => errors::expression(imp::expand(quote!(#core #input))),
        }
    }
}

const VALID: &[(Macro, &str)] = &[
    (
        Macro::Class,
        r#"(after = [A, b::B]) #[doc = "A dog."] #[repr(align(16))] pub struct Dog {
            base: Animal,
            #[cfg_attr(test, property(readonly, get = pub), expect(a))] r#type: Ivar<Weak<Self>>,
            #[property(set = pub(crate))] #[deprecated] pub toys: Ivar<Vec<(u8, [u8; 2])>>,
        }"#,
    ),
    (
        Macro::Methods,
        r#"#[allow(a)] impl Dog {
            const LEGS: u32 = 4;
            #[load] fn at_start(class: Class) {}
            #[init] fn ready(&self) {}
            #[dynamic] #[property] fn age(&self) -> Option<&dyn Age>;
            #[overrides] #[expect(a, reason = "b")] #[trace]
            pub fn pick<'a>(&'a self, (a, b): (u8, u8), mut _c: &'a Self) -> &str { self.base.a() }
        }"#,
    ),
    (
        Macro::Category,
        r#"(pub(crate) Tricks, after = Other) impl Pet for Dog {
            fn name(&self) -> Box<dyn Fn(&str) -> &str + '_>;
            #[cfg_attr(test, selector("wag:größe:"))] fn wag(&self, a: fn(&u8), _: f64) {}
            #[overrides] #[class_method] fn kind<'a>(_: Class, a: &'a u8) -> &'a u8 { a }
        }"#,
    ),
    (
        Macro::Protocol,
        "pub trait Pet: Named + Send {
            #[optional] fn r#move(&self, by: &mut [u8], r#in: Id<Self>) -> u32;
            #[cfg(test)] #[class_method] fn kind(class: Class);
        }",
    ),
    (Macro::Send, "super(self), fetch: a.b(1), : 2, r#in: |x| x, => Vec<u8>"),
    (Macro::Send, "dogs[0], (selector): a, b; for<'a> fn(&'a str, &u8) -> Chars<'_>"),
    (Macro::Sel, "r#move:in::"),
    (Macro::Sel, r#""fetch:times:""#),
    (Macro::Imp, "for<'a> move |dog: &Dog, (a, _): &'a (u8, u8)| -> &'a u8 { original!(a) }"),
    (Macro::Imp, "dogs::bark as fn(Class, &mut dyn Write) -> &str,"),
];

/// What may be added. Each group stands for its contents.
const SPARE: &str = r#"
    (self) (Self) (super) (crate) (_) (__) (_1) (r#fn) (é) (mut) (ref) (dyn) (impl) (for) (fn) (pub)
    (const) (async) (unsafe) (extern "C") (where Self: Sized) (default) (safe) (type A = u8;)
    (,) (;) (:) (::) (!) (?) (&) (*) (+) (|) (=) (=>) (->) (<) (>) (<T>) (...) (@) ($) (#)
    ('a) ('_) ('static) ('r#a) (0) (1.5) ("") (":") ("a b") ("'") ("\\") ("r#a") (b"a")
    (()) ([]) ({}) (m!()) (<A as B>::C) (dyn A + B) (impl A) (-> !) (-> dyn A + 'a +)
    (#[property]) (#[optional]) (#[class_method]) (#[dynamic]) (#[overrides]) (#[dealloc])
    (#[selector]) (#[cfg]) (#[cfg_attr(, load)]) (#[cfg_attr(a, cfg_attr(b, property))]) (#![a])
    (#[expect]) (#[expect(,)]) (#[unsafe(a)]) (#[doc = m!()]) (#[cfg_attr(a, unsafe(a), a = 1)])
"#;

#[derive(Clone, Debug)]
enum Mutation {
    Remove,
    Truncate,
    SwapWithNext,
    /// Puts the token in the invisible group of a `macro_rules!` argument.
    Wrap,
    Insert(Index),
    Replace(Index),
}

impl Mutation {
    fn any() -> impl Strategy<Value = Self> {
        prop_oneof![
            2 => Just(Self::Remove),
            1 => Just(Self::Truncate),
            1 => Just(Self::SwapWithNext),
            1 => Just(Self::Wrap),
            4 => any::<Index>().prop_map(Self::Insert),
            4 => any::<Index>().prop_map(Self::Replace),
        ]
    }

    /// Changes the token that comes after `skip` others, counting those inside groups.
    fn apply(&self, tokens: TokenStream, skip: &mut isize) -> TokenStream {
        let mut tokens: Vec<_> = tokens.into_iter().collect();
        for at in 0..tokens.len() {
            *skip -= 1;
            if *skip == -1 {
                self.change(&mut tokens, at);
                break;
            }
            if let TokenTree::Group(group) = &mut tokens[at] {
                *group = regroup(group, self.apply(group.stream(), skip));
            }
        }
        tokens.into_iter().collect()
    }

    fn change(&self, tokens: &mut Vec<TokenTree>, at: usize) {
        let spare = |index: &Index| {
            let groups: Vec<_> = lex(SPARE).into_iter().collect();
            syn::parse2::<Group>(index.get(&groups).to_token_stream()).unwrap().stream()
        };
        let next = (at + 1).min(tokens.len() - 1);
        match self {
            Self::Remove => drop(tokens.remove(at)),
            Self::Truncate => tokens.truncate(at),
            Self::SwapWithNext => tokens.swap(at, next),
            Self::Wrap => {
                tokens[at] = Group::new(Delimiter::None, tokens[at].clone().into()).into()
            }
            Self::Insert(index) => drop(tokens.splice(at..at, spare(index))),
            Self::Replace(index) => drop(tokens.splice(at..=at, spare(index))),
        }
    }
}

fn lex(source: &str) -> TokenStream {
    source.parse().unwrap()
}

#[test]
fn the_inputs_are_valid_before_they_are_mutated() {
    for &(which, source) in VALID {
        let expansion = which.expand(lex(source));
        assert!(!expansion.to_string().contains("compile_error"), "{source}\n{expansion}");
        syn::parse2::<syn::Block>(quote!({ #expansion })).expect(source);
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn mutated_input_gives_an_expansion_or_an_error(
        (which, source) in prop::sample::select(VALID),
        mutations in prop::collection::vec((any::<Index>(), Mutation::any()), 1..4),
    ) {
        let input = mutations.iter().fold(lex(source), |tokens, (at, mutation)| {
            let mut skip = at.index(size(tokens.clone()).max(1)).cast_signed();
            mutation.apply(tokens, &mut skip)
        });
        let expansion = std::panic::catch_unwind(|| which.expand(input.clone()));
        prop_assert!(expansion.is_ok_and(|it| !it.is_empty()), "{which:?} failed on `{input}`");
    }
}
