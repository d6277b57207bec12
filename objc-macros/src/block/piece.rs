//! A generated function, in parts that a trait can declare and an `impl` define.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{Attribute, FnArg, Ident, Pat, Signature};

use super::syntax::Function;
use crate::attrs::{self, FOR_CALLERS};
use crate::lints::{self, Part};
use crate::paths::generated;

pub(crate) struct Piece {
    pub(crate) attrs: Attrs,
    pub(crate) sig: TokenStream,
    pub(crate) body: TokenStream,
}

/// A function's attributes, by where they go.
#[derive(Default)]
pub(crate) struct Attrs {
    /// The `cfg`s and lint levels, for both the declaration and the definition.
    pub(crate) scope: Vec<TokenStream>,
    pub(crate) for_callers: Vec<TokenStream>,
    pub(crate) for_definition: Vec<TokenStream>,
}

impl Attrs {
    /// Sorts the attributes that the user wrote, markers aside.
    pub(crate) fn of(function: &Function) -> Self {
        let attrs = function.foreign_attrs();
        if attrs.is_empty() {
            return Self::default();
        }
        let for_callers = attrs::only(&attrs, FOR_CALLERS);
        let others = attrs::except(&attrs, &[FOR_CALLERS, lints::LEVELS, &["cfg"]].concat());
        Self {
            scope: scope(&attrs),
            for_callers: vec![quote!(#(#for_callers)*), lints::expected(&attrs, Part::Interface)],
            for_definition: vec![quote!(#(#others)*), lints::expected(&attrs, Part::Body)],
        }
    }
}

/// The `cfg`s and lint levels among `attrs`.
pub(crate) fn scope(attrs: &[Attribute]) -> Vec<TokenStream> {
    if attrs.is_empty() { Vec::new() } else { vec![attrs::cfgs(attrs), lints::levels(attrs)] }
}

impl Piece {
    /// A function that the user wrote.
    pub(crate) fn of(function: &Function) -> Self {
        Self {
            attrs: Attrs::of(function),
            sig: function.sig.to_token_stream(),
            body: function.body_or_stub(),
        }
    }

    /// The function, whole.
    pub(crate) fn whole(&self, vis: impl ToTokens) -> TokenStream {
        let Self { attrs: Attrs { scope, for_callers, for_definition }, sig, body } = self;
        quote!(#(#scope)* #(#for_callers)* #(#for_definition)* #vis #sig #body)
    }

    /// The function's declaration in a trait, with `sig` for a signature.
    pub(crate) fn declaration(&self, sig: &TokenStream) -> TokenStream {
        let Attrs { scope, for_callers, .. } = &self.attrs;
        quote!(#(#scope)* #(#for_callers)* #sig;)
    }

    pub(crate) fn definition(&self) -> TokenStream {
        let Self { attrs: Attrs { scope, for_definition, .. }, sig, body } = self;
        quote!(#(#scope)* #(#for_definition)* #sig #body)
    }
}

/// `sig` with a plain name for each parameter, and those names, `self` included.
pub(crate) fn with_plain_names(sig: &Signature) -> (Signature, Vec<Ident>) {
    let mut sig = sig.clone();
    let rename = |(index, input): (usize, &mut FnArg)| match input {
        FnArg::Receiver(receiver) => {
            receiver.mutability = None;
            Ident::from(receiver.self_token)
        }
        FnArg::Typed(input) => {
            // The two kinds of name differ in hygiene, so that they cannot collide.
            let name = match &*input.pat {
                Pat::Ident(binding) => {
                    let mut name = binding.ident.clone();
                    name.set_span(Span::mixed_site().located_at(name.span()));
                    name
                }
                pattern => format_ident!("argument_{index}", span = generated(pattern.span())),
            };
            input.attrs.clear();
            *input.pat = Pat::Verbatim(name.to_token_stream());
            name
        }
    };
    let names = sig.inputs.iter_mut().enumerate().map(rename).collect();
    (sig, names)
}
