//! Reading and rewriting the user's tokens.

use std::cell::Cell;

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{GenericArgument, Lifetime, PathArguments, Type};

/// `ty` without parentheses, or the invisible ones around a macro's argument.
pub(crate) fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

/// The `T` of a type that is spelled `Wrapper<T>`.
pub(crate) fn argument_of<'a>(wrapper: &str, ty: &'a Type) -> Option<&'a Type> {
    let Type::Path(ty) = bare(ty) else { return None };
    let last = ty.path.segments.last().filter(|last| last.ident == wrapper)?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(argument) if arguments.args.len() == 1 => Some(argument),
        _ => None,
    }
}

/// How many tokens there are, with those inside groups.
pub(crate) fn size(tokens: TokenStream) -> usize {
    let weight =
        |token| if let TokenTree::Group(group) = token { 1 + size(group.stream()) } else { 1 };
    tokens.into_iter().map(weight).sum()
}

/// How often `lifetime` stands in `tokens`.
pub(crate) fn mentions(tokens: TokenStream, lifetime: &Lifetime) -> usize {
    let count = Cell::new(0);
    map_idents(tokens, &|ident, is_lifetime| {
        count.set(count.get() + usize::from(is_lifetime && unraw_eq(ident, &lifetime.ident)));
        None
    });
    count.get()
}

pub(crate) fn unraw_eq(a: &Ident, b: &Ident) -> bool {
    a.unraw() == b.unraw()
}

/// Replaces each `Self` with `ty`, for use outside its `impl`.
pub(crate) fn without_self(tokens: impl ToTokens, ty: &impl ToTokens) -> TokenStream {
    map_idents(tokens.into_token_stream(), &|ident, _| {
        (ident == "Self").then(|| ty.to_token_stream())
    })
}

/// Replaces the identifiers for which `replace` has something. Its flag says "in a lifetime".
pub(crate) fn map_idents(
    tokens: TokenStream,
    replace: &dyn Fn(&Ident, bool) -> Option<TokenStream>,
) -> TokenStream {
    let mut is_lifetime = false;
    let map = |token: TokenTree| {
        let after_quote = is_lifetime;
        is_lifetime = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        match token {
            TokenTree::Ident(ident) => {
                replace(&ident, after_quote).unwrap_or_else(|| ident.into_token_stream())
            }
            TokenTree::Group(group) => {
                regroup(&group, map_idents(group.stream(), replace)).into_token_stream()
            }
            other => other.into(),
        }
    };
    tokens.into_iter().map(map).collect()
}

/// `group`'s delimiters and span around other tokens.
pub(crate) fn regroup(group: &Group, tokens: TokenStream) -> Group {
    let mut new = Group::new(group.delimiter(), tokens);
    new.set_span(group.span());
    new
}
