//! Collecting mistakes, so that one build reports them all.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;

/// Each mistake, and the `cfg`s under which it counts.
#[derive(Default)]
pub(crate) struct Errors(Vec<(TokenStream, syn::Error)>);

impl Errors {
    /// Reports `message`, underlining `tokens`.
    pub(crate) fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    pub(crate) fn at_span(&mut self, span: Span, message: impl Display) {
        self.push(syn::Error::new(span, message));
    }

    pub(crate) fn ok<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    fn push(&mut self, error: syn::Error) {
        self.0.push((TokenStream::new(), error));
    }

    /// Runs `check` on an item with these `cfg`s: one that is left out has no mistakes.
    pub(crate) fn under<T>(&mut self, cfgs: &TokenStream, check: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.count();
        let checked = check(self);
        self.0[before..].iter_mut().for_each(|(gate, _)| gate.extend(cfgs.clone()));
        checked
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn into_result(self) -> syn::Result<()> {
        let combined = self.0.into_iter().map(|(_, error)| error).reduce(|mut all, next| {
            all.combine(next);
            all
        });
        combined.map_or(Ok(()), Err)
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        for (cfgs, error) in &self.0 {
            let errors = error.into_iter().map(syn::Error::into_compile_error);
            tokens.extend(quote!(#(#cfgs #errors)*));
        }
    }
}

/// An error at the next token. Unlike `input.error`, it reads the same at the end of the input.
pub(crate) fn error_at(input: ParseStream<'_>, message: impl Display) -> syn::Error {
    syn::Error::new(input.span(), message)
}

/// The expansion of a macro in expression position, or its errors as one expression.
pub(crate) fn expression(expansion: syn::Result<TokenStream>) -> TokenStream {
    expansion.unwrap_or_else(|error| {
        let errors = error.into_compile_error();
        quote!({ #errors })
    })
}
