//! Attributes: finding our markers, also inside `cfg_attr`, and reading documentation.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Ident, Lit, Meta, Path, Token, Visibility, parse_quote};

use crate::lints;
use crate::paths::Core;

/// The attributes that speak to callers, and so go on what callers see.
pub(crate) const FOR_CALLERS: &[&str] = &["doc", "deprecated", "must_use"];

/// At most this many `cfg_attr`s on one item may hold markers; each doubles its expansion.
const MAX_CONDITIONS: usize = 6;

pub(crate) fn is_one_of(path: &Path, names: &[&str]) -> bool {
    path.get_ident().is_some_and(|ident| names.iter().any(|name| ident == name))
}

/// The condition and the attributes of a `cfg_attr`.
fn conditional(meta: &Meta) -> Option<(TokenStream, Vec<Meta>)> {
    let list = meta.require_list().ok().filter(|list| list.path.is_ident("cfg_attr"))?;
    let parse = |input: ParseStream<'_>| {
        let mut condition = TokenStream::new();
        while !input.is_empty() && !input.peek(Token![,]) {
            condition.extend([input.parse::<proc_macro2::TokenTree>()?]);
        }
        input.parse::<Token![,]>()?;
        Ok((
            condition,
            Punctuated::<Meta, Token![,]>::parse_terminated(input)?.into_iter().collect(),
        ))
    };
    list.parse_args_with(parse).ok()
}

/// Whether `meta` is one of `names`, or a `cfg_attr` that holds one.
pub(crate) fn holds(meta: &Meta, names: &[&str]) -> bool {
    is_one_of(meta.path(), names)
        || conditional(meta).is_some_and(|(_, inner)| inner.iter().any(|meta| holds(meta, names)))
}

/// What `map` makes of each attribute, under the same `cfg_attr`s.
pub(crate) fn select(attrs: &[Attribute], map: impl Fn(&Meta) -> Option<Meta>) -> Vec<Attribute> {
    fn descend(meta: &Meta, map: &dyn Fn(&Meta) -> Option<Meta>) -> Option<Meta> {
        let Some((condition, inner)) = conditional(meta) else { return map(meta) };
        let inner: Vec<_> = inner.iter().filter_map(|meta| descend(meta, map)).collect();
        (!inner.is_empty()).then(|| parse_quote!(cfg_attr(#condition, #(#inner),*)))
    }
    let select = |attr: &Attribute| Some(Attribute { meta: descend(&attr.meta, &map)?, ..*attr });
    attrs.iter().filter_map(select).collect()
}

/// The attributes that are one of `names`.
pub(crate) fn only(attrs: &[Attribute], names: &[&str]) -> Vec<Attribute> {
    select(attrs, |meta| is_one_of(meta.path(), names).then(|| meta.clone()))
}

/// The attributes that are none of `names`.
pub(crate) fn except(attrs: &[Attribute], names: &[&str]) -> Vec<Attribute> {
    select(attrs, |meta| (!is_one_of(meta.path(), names)).then(|| meta.clone()))
}

/// Whether one of `attrs` may be a macro, which could rewrite its item after we have read it.
pub(crate) fn may_rewrite(attrs: &[Attribute]) -> bool {
    let inert = [FOR_CALLERS, lints::LEVELS, &["cfg", "inline", "cold"]].concat();
    // Not even `rustfmt::skip` is certain: a module of that name could export a macro.
    !except(attrs, &inert).is_empty()
}

/// The attribute lists that `attrs` stands for, with no marker left inside a `cfg_attr`. Each has
/// the `cfg`s under which it applies.
///
/// A macro sees its item before conditions are evaluated, so it expands every variant.
pub(crate) fn variants(
    attrs: Vec<Attribute>,
    markers: &[&str],
) -> syn::Result<Vec<Vec<Attribute>>> {
    let (mut pending, mut done) = (vec![attrs], Vec::new());
    while let Some(mut attrs) = pending.pop() {
        let found = attrs.iter().enumerate().find_map(|(at, attr)| {
            let matters = holds(&attr.meta, markers) || holds(&attr.meta, &["cfg"]);
            Some((at, conditional(&attr.meta).filter(|_| matters)?))
        });
        let Some((at, (condition, inner))) = found else {
            done.push(attrs);
            continue;
        };
        if pending.len() + done.len() >= 1 << MAX_CONDITIONS {
            let message =
                format!("more than {MAX_CONDITIONS} `cfg_attr`s hold markers here; merge some");
            return Err(syn::Error::new_spanned(&attrs[at], message));
        }
        let mut without = attrs.clone();
        without[at] = parse_quote!(#[cfg(not(#condition))]);
        let with = inner.iter().map(|meta| parse_quote!(#[#meta]));
        attrs.splice(at..=at, [parse_quote!(#[cfg(#condition)])].into_iter().chain(with));
        pending.extend([without, attrs]);
    }
    Ok(done)
}

/// The `#[cfg]`s among `attrs`, to repeat on whatever is generated from their item.
pub(crate) fn cfgs(attrs: &[Attribute]) -> TokenStream {
    let cfgs = attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
    quote!(#(#cfgs)*)
}

pub(crate) fn has_docs(attrs: &[Attribute]) -> bool {
    attrs.iter().any(|attr| attr.path().is_ident("doc") && attr.meta.require_name_value().is_ok())
}

pub(crate) fn first_doc_line(attrs: &[Attribute]) -> String {
    let text = |attr: &Attribute| match &attr.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) if attr.path().is_ident("doc") => {
            Some(text.value())
        }
        _ => None,
    };
    let line =
        |text: String| text.lines().map(str::trim).find(|line| !line.is_empty()).map(str::to_owned);
    attrs.iter().filter_map(text).find_map(line).unwrap_or_default()
}

/// The `Source` of the token at `span`.
pub(crate) fn source(core: &Core, span: Span) -> TokenStream {
    let place = quote_spanned!(span=> file: ::core::file!(), line: ::core::line!());
    quote!(#core::Source { #place })
}

/// The name that the hidden module has for `visibility`.
pub(crate) fn visibility(visibility: &Visibility) -> Ident {
    let name = match visibility {
        Visibility::Public(_) => "Public",
        Visibility::Restricted(_) => "Restricted",
        Visibility::Inherited => "Private",
    };
    Ident::new(name, Span::call_site())
}

/// The `About` of a named item.
pub(crate) fn about(
    core: &Core,
    ident: &Ident,
    visibility: &Visibility,
    attrs: &[Attribute],
) -> TokenStream {
    let (private, name, doc) = (core.private(), ident.unraw().to_string(), first_doc_line(attrs));
    let visibility = self::visibility(visibility);
    let place = quote_spanned!(ident.span()=> ::core::file!(), ::core::line!());
    quote!(#private::about(#name, #private::#visibility, #doc, #place))
}

/// Any number of `after = Path` and `after = [Path, ...]`, with commas between.
pub(crate) fn parse_after(input: ParseStream<'_>) -> syn::Result<Vec<Path>> {
    let mut after = Vec::new();
    while !input.is_empty() {
        let span = input.span();
        if !input.parse::<Ident>().is_ok_and(|key| key == "after" && input.peek(Token![=])) {
            return Err(syn::Error::new(
                span,
                "expected `after = Other` or `after = [One, Another]`",
            ));
        }
        input.parse::<Token![=]>()?;
        if input.peek(syn::token::Bracket) {
            let list;
            syn::bracketed!(list in input);
            after.extend(Punctuated::<Path, Token![,]>::parse_terminated(&list)?);
        } else {
            after.push(input.parse()?);
        }
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(after)
}
