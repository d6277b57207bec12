//! Lint levels for an item that expands to several.
//!
//! Each part repeats the user's tokens, so each gets the user's levels. An `#[expect]` would go
//! unfulfilled on all parts but one: it stays on that one, and is an `#[allow]` on the others.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, MetaList, Token, Visibility, parse_quote};

use crate::attrs;

pub(crate) const LEVELS: &[&str] = &["allow", "expect", "warn", "deny", "forbid"];

/// The lints that judge a function by its name, visibility or documentation.
const OF_INTERFACE: &[&str] = &[
    "dead_code",
    "doc_markdown",
    "len_without_is_empty",
    "missing_docs",
    "missing_errors_doc",
    "must_use_candidate",
    "new_ret_no_self",
    "non_snake_case",
    "private_interfaces",
    "return_self_not_must_use",
    "should_implement_trait",
    "unreachable_pub",
    "wrong_self_convention",
];

/// The part of a function that a lint is raised on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    Interface,
    Body,
}

/// The lint levels among `attrs`, with `allow` in place of `expect`.
pub(crate) fn levels(attrs: &[Attribute]) -> TokenStream {
    let levels = attrs::select(&attrs::only(attrs, LEVELS), |meta| match expectation(meta) {
        Some(MetaList { tokens, .. }) => Some(parse_quote!(allow(#tokens))),
        None => Some(meta.clone()),
    });
    quote!(#(#levels)*)
}

/// What a body or a hook is spared: advice that would make it no message or hook, and, if it is
/// public, advice to change its signature, which Clippy gives only for private functions.
pub(crate) fn spared(vis: &Visibility) -> TokenStream {
    let of_signature = matches!(vis, Visibility::Public(_)).then(|| {
        quote! {
            clippy::box_collection, clippy::large_types_passed_by_value, clippy::linkedlist,
            clippy::option_option, clippy::redundant_allocation, clippy::ref_option,
            clippy::trivially_copy_pass_by_ref, clippy::unnecessary_wraps, clippy::vec_box,
        }
    });
    quote!(#[allow(clippy::missing_const_for_fn, clippy::unused_self, #of_signature)])
}

/// What any of the items silences, for glue that serves them all.
pub(crate) fn silenced<'a>(items: impl IntoIterator<Item = &'a Vec<Attribute>>) -> TokenStream {
    let silencing = items.into_iter().flat_map(|attrs| attrs::only(attrs, &["allow", "expect"]));
    let mut seen = HashSet::new();
    let distinct: Vec<_> =
        silencing.filter(|attr| seen.insert(quote!(#attr).to_string())).collect();
    levels(&distinct)
}

/// The expectations among `attrs` that `part` is to fulfil. They go after its [`levels`].
pub(crate) fn expected(attrs: &[Attribute], part: Part) -> TokenStream {
    let expected = attrs::select(attrs, |meta| {
        let list = expectation(meta)?;
        let entries = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok()?;
        let (lints, reason): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| matches!(entry, Meta::Path(_)));
        let lints: Vec<_> = lints.into_iter().filter(|lint| part_of(lint) == part).collect();
        let tokens = quote!(#(#lints,)* #(#reason)*);
        (!lints.is_empty()).then(|| MetaList { tokens, ..list.clone() }.into())
    });
    quote!(#(#expected)*)
}

fn expectation(meta: &Meta) -> Option<&MetaList> {
    meta.require_list().ok().filter(|list| list.path.is_ident("expect"))
}

fn part_of(lint: &Meta) -> Part {
    let name = lint.path().segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
    if OF_INTERFACE.contains(&name.as_str()) { Part::Interface } else { Part::Body }
}
