//! A message's body: the user's function, under a hidden name.

use std::borrow::Cow;
use std::mem;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Ident, Signature};

use super::method::Message;
use super::piece::{Attrs, Piece};
use super::syntax::Function;
use crate::paths::{Core, generated};
use crate::tokens::size;
use crate::{attrs, lints};

/// A body of up to this many tokens is offered for inlining into other crates.
const SMALL_BODY: usize = 64;

impl Message {
    pub(crate) fn body_name(&self) -> Ident {
        let name = &self.function.sig.ident;
        Ident::new(&format!("__objc_{}", name.unraw()), generated(name.span()))
    }

    pub(super) fn body_signature(&self) -> Signature {
        Signature { ident: self.body_name(), ..self.body_function().sig.clone() }
    }

    fn body_function(&self) -> Cow<'_, Function> {
        if self.is_wrapper() {
            Cow::Owned(self.wrapper_function())
        } else {
            Cow::Borrowed(&self.function)
        }
    }

    pub(super) fn body(&self, core: &Core) -> Option<Piece> {
        let function = &*self.body_function();
        let body = function.body.as_ref()?;
        let mut attrs = Attrs::of(function);
        attrs.scope.insert(0, lints::spared(&function.vis));
        attrs.for_callers = vec![quote!(#[doc(hidden)])];
        let has_hint =
            function.attrs.iter().any(|attr| attrs::holds(&attr.meta, &["inline", "cold"]));
        if !has_hint && size(body.stream()) <= SMALL_BODY {
            attrs.for_definition.push(quote!(#[inline]));
        }
        let sig = if attrs::may_rewrite(&function.foreign_attrs()) {
            // Attributes expand in order, so the user's see the user's name, and ours then hides it.
            let (private, name, hidden) = (core.private(), &function.sig.ident, self.body_name());
            attrs.for_definition.push(quote!(#[#private::hide_body(#name #hidden)]));
            function.sig.to_token_stream()
        } else {
            self.body_signature().into_token_stream()
        };
        Some(Piece { attrs, sig, body: body.to_token_stream() })
    }

    /// Whether `super(...)` stands anywhere in the body.
    pub(super) fn sends_to_super(&self) -> bool {
        self.function.body.as_ref().is_some_and(|body| has_super_call(body.stream()))
    }
}

fn has_super_call(tokens: TokenStream) -> bool {
    let mut after_super = false;
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mem::take(&mut after_super) || has_super_call(group.stream()),
        other => {
            after_super = matches!(other, TokenTree::Ident(word) if word == "super");
            false
        }
    })
}

/// `#[hide_body(name hidden)]`: renames `fn name` to `fn hidden`. A function of another name is a
/// helper that the user's attribute made, and stays as it is.
pub(crate) fn hide(names: TokenStream, function: TokenStream) -> TokenStream {
    let names: Vec<_> = names.into_iter().collect();
    let [TokenTree::Ident(name), hidden] = &names[..] else { return function };
    let mut tokens: Vec<_> = function.into_iter().collect();
    let is_name = |pair: &[TokenTree]| matches!(pair, [TokenTree::Ident(keyword), TokenTree::Ident(it)] if keyword == "fn" && it.unraw() == name.unraw());
    if let Some(keyword) = tokens.windows(2).position(is_name) {
        tokens[keyword + 1] = hidden.clone();
    }
    tokens.into_iter().collect()
}
