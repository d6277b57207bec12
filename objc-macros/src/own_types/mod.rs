//! `own_types!`: a digest of each type that a plug-in defines.
//!
//! A type keeps its `TypeId` when the types of its fields change, so code from one build of a
//! plug-in would take another build's values for its own. The compiler tells nothing about the
//! inside of a type, so the digests are made from the source, and the host compares them.
//!
//! A type's digest covers its definition and, by name, all that the definition rests on: other
//! types, aliases, imports, constants, traits and macros. Where a name could mean several things,
//! all are covered. That may refuse a harmless rebuild, but does not accept a harmful one.

mod items;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, LitStr, Token};

use self::items::{Item, Items, Role};
use crate::fingerprint::{in_package, track};

/// Expands `api, "root.rs", ...` to an array of `TypeDigest`, a name that the caller imports.
///
/// The plug-in's own root is the file in which `api` was written. The others are the roots of
/// crates that it depends on.
pub(crate) fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let (api, dependencies) = parse.parse2(input)?;
    let mut items = Items::default();
    // An editor expands macros with no file to go by, and has no use for the digests.
    if let Some(root) = api.span().unwrap().local_file() {
        items.read_crate(&root, "crate");
    }
    for dependency in dependencies {
        let root: PathBuf = in_package(&dependency);
        if !root.is_file() {
            let message = format!(
                "`{}` is not a file; list the `lib.rs` of each path dependency, relative to `Cargo.toml`",
                root.display(),
            );
            return Err(syn::Error::new(dependency.span(), message));
        }
        items.read_crate(&root, &dependency.value());
    }

    let tracked = items.files().iter().map(|file| track(file));
    let digests = items.types().map(|item| digest(item, &items));
    Ok(quote!({ #(#tracked)* &[#(#digests),*] }))
}

fn parse(input: ParseStream<'_>) -> syn::Result<(Ident, Vec<LitStr>)> {
    let api = input.parse()?;
    let mut dependencies = Vec::new();
    while input.parse::<Option<Token![,]>>()?.is_some() {
        dependencies.push(input.parse()?);
    }
    Ok((api, dependencies))
}

fn digest(item: &Item, items: &Items) -> TokenStream {
    let mut texts = BTreeSet::new();
    let mut predicates = BTreeMap::new();
    for part in foundations(item, items) {
        let cfgs = &part.cfgs;
        let tokens = &part.tokens;
        let tokens = quote!(#(#cfgs)* #tokens);
        texts.insert(essence(tokens.clone()));
        predicates.extend(predicates_in(tokens).into_iter().map(|it| (it.to_string(), it)));
    }
    let definition = hash(&texts);
    let predicates = predicates.values();

    // With a condition inside, the text does not say which members there are.
    let is_conditional = !predicates_in(item.tokens.clone()).is_empty();
    let members = match &item.role {
        Role::Type { members: Some(members) } if !is_conditional => {
            let members = hash(members);
            quote!(::core::option::Option::Some(#members))
        }
        _ => quote!(::core::option::Option::None),
    };
    let path = format!("{}::{}", item.scope.join("::"), item.name);
    let cfgs = &item.cfgs;
    quote! {
        #(#cfgs)*
        TypeDigest {
            path: #path,
            members: #members,
            definition: #definition,
            conditions: &[#(::core::cfg!(#predicates)),*],
        }
    }
}

/// `item`, and every item that it rests on, however indirectly.
fn foundations<'a>(item: &'a Item, items: &'a Items) -> Vec<&'a Item> {
    let mut found = vec![item];
    let mut seen = HashSet::from([std::ptr::from_ref(item)]);
    let mut next = 0;
    while let Some(&user) = found.get(next) {
        for name in mentions(user.tokens.clone()) {
            let meanings = items.named(&name).filter(|meaning| meaning.is_visible_to(user));
            found.extend(meanings.filter(|&meaning| seen.insert(meaning)));
        }
        next += 1;
    }
    found
}

/// The tokens, less those that cannot change a layout: visibility, commas, and most attributes.
fn significant(tokens: TokenStream) -> Vec<TokenTree> {
    let is_layout_attribute = |tokens: TokenStream| {
        let name = tokens.into_iter().next().map(|name| name.to_string());
        matches!(name.as_deref(), Some("repr" | "cfg" | "cfg_attr"))
    };
    let mut kept = Vec::new();
    for token in tokens {
        match (kept.last(), &token) {
            (Some(TokenTree::Punct(hash)), TokenTree::Group(attribute))
                if hash.as_char() == '#' && !is_layout_attribute(attribute.stream()) =>
            {
                kept.pop();
            }
            (Some(TokenTree::Ident(word)), TokenTree::Group(scope))
                if word == "pub" && matches!(&*scope.to_string(), "(crate)" | "(super)") => {}
            (_, TokenTree::Punct(comma)) if comma.as_char() == ',' => {}
            _ => kept.push(token),
        }
    }
    kept.retain(|token| !matches!(token, TokenTree::Ident(word) if word == "pub"));
    kept
}

/// The [`significant`] tokens as text.
fn essence(tokens: TokenStream) -> String {
    let text = |token: TokenTree| match token {
        TokenTree::Group(group) => format!("{:?}({})", group.delimiter(), essence(group.stream())),
        other => other.to_string(),
    };
    significant(tokens).into_iter().map(text).collect::<Vec<_>>().join(" ")
}

/// The identifiers in `tokens`, other than the names of fields.
fn mentions(tokens: TokenStream) -> Vec<String> {
    let is_colon = |token: &TokenTree| matches!(token, TokenTree::Punct(it) if it.as_char() == ':' && it.spacing() == Spacing::Alone);
    let mut names = Vec::new();
    let mut tokens = significant(tokens).into_iter().peekable();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Ident(name) if !tokens.peek().is_some_and(is_colon) => {
                names.push(name.to_string());
            }
            TokenTree::Group(group) => names.extend(mentions(group.stream())),
            _ => {}
        }
    }
    names
}

/// The predicate of each `cfg(..)`, `cfg!(..)` and `cfg_attr(..)` in `tokens`.
fn predicates_in(tokens: TokenStream) -> Vec<TokenStream> {
    let is_comma = |token: &TokenTree| matches!(token, TokenTree::Punct(it) if it.as_char() == ',');
    let mut predicates = Vec::new();
    let mut follows_cfg = false;
    for token in tokens {
        follows_cfg = match token {
            TokenTree::Ident(word) => word == "cfg" || word == "cfg_attr",
            TokenTree::Punct(bang) => follows_cfg && bang.as_char() == '!',
            TokenTree::Literal(_) => false,
            TokenTree::Group(group) => {
                let first = group.stream().into_iter().take_while(|token| !is_comma(token));
                let predicate: TokenStream = first.collect();
                // In a macro's definition, a predicate may be a template.
                let is_complete = !predicate.to_string().contains('$');
                if follows_cfg && group.delimiter() == Delimiter::Parenthesis && is_complete {
                    predicates.push(predicate);
                }
                predicates.extend(predicates_in(group.stream()));
                false
            }
        };
    }
    predicates
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the two sources give the type `Spot` one digest.
    fn agree(first: &str, second: &str) -> bool {
        let spot = |source: &str| {
            let mut items = Items::default();
            items.read_text(source, "lib.rs".as_ref(), "crate");
            let spot = items.types().find(|item| item.name == "Spot").expect(source);
            digest(spot, &items).to_string()
        };
        spot(first) == spot(second)
    }

    #[test]
    fn whatever_a_type_rests_on_is_part_of_its_digest() {
        for template in [
            "struct Spot { x: ? }",
            "enum Spot { At(Vec<?>) }",
            "union Spot { x: ? }",
            "struct Spot(Inner); struct Inner { x: ? }",
            "struct Spot(a::X); mod a { pub type X = ?; }",
            "struct Spot(X); use std::primitive::{bool, ? as X};",
            "mod a { use super::*; struct Spot(X); } use ?::X;",
            "struct Spot([u8; N]); const N: usize = n(); const fn n() -> usize { size_of::<?>() }",
            "struct Spot(<A as B>::X); impl B for A { type X = ?; }",
            "struct Spot([u8; A::N]); impl A { const N: usize = size_of::<?>(); }",
            "struct Spot(x!()); macro_rules! x { () => { ? } }",
            "#[repr(?)] enum Spot { A }",
            "trait Spot { fn x(&self) -> ?; } fn f(_: &dyn Spot) {}",
            "fn f() { struct Spot(?); }",
            "wrap! { struct Spot(?); }",
            "bitflags! { struct Spot: ? { const A = 1; } }",
            "macro_rules! new { ($n:ident) => { struct $n(?); } } new!(Spot);",
            "macro_rules! new { ($t:ty) => { struct Spot($t); } } new!(?);",
        ] {
            assert!(
                !agree(&template.replace('?', "u8"), &template.replace('?', "i8")),
                "{template}"
            );
        }
    }

    #[test]
    fn edits_that_leave_the_layout_alone_are_not() {
        let first = "use a::X; struct Spot { log: X }";
        for second in [
            "use a::{X, Y}; /** Docs. */ #[derive(Debug)] pub(crate) struct Spot { pub log: X, }",
            "use a::X; use a::log; struct Spot { log: X } struct Other(u8);",
            "use a::X; struct Spot { log: X } impl Spot { fn new() {} } mod m { use b::X; }",
        ] {
            assert!(agree(first, second), "{second}");
        }
        let with_body =
            |body| format!("trait Spot {{ fn x(&self) {{ {body} }} }} type D = dyn Spot;");
        assert!(agree(&with_body("a()"), &with_body("b()")));
    }
}
