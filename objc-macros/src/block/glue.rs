//! The functions that one message expands to, wherever it is declared.
//!
//! | Function | What it is |
//! |-|-|
//! | [body](super::body) | The user's function under a hidden name. Its address is what the caches hold. |
//! | typed method | The user's name and signature. It sends the message, in safe code. |
//! | finder | A hidden method, named after the selector, by which `msg_send!` finds the types. |
//! | witness | The hidden instance method by which an override finds the types: the finder, or a stand-in for a class method's. |
//! | markers | Hidden methods, named after a part of the selector, by which a slip in the rest is found. |

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{FnArg, Ident, Type, parse_quote};

use super::method::Message;
use super::piece::{self, Attrs, Piece};
use crate::attrs;
use crate::paths::{Core, generated, local, located};
use crate::tokens::bare;

/// Clippy asks for fewer parameters than this, the receiver included.
const MANY_PARAMETERS: usize = 8;

impl Message {
    pub(crate) fn cfgs(&self) -> TokenStream {
        attrs::cfgs(&self.function.attrs)
    }

    fn hidden(&self, sig: TokenStream, body: TokenStream) -> Piece {
        let attrs = Attrs {
            scope: piece::scope(&self.function.attrs),
            for_callers: Vec::new(),
            for_definition: vec![quote!(#[inline])],
        };
        Piece { attrs, sig, body }
    }

    /// The named lifetimes as generic parameters, if there are any.
    pub(crate) fn generics(&self) -> Option<TokenStream> {
        let lifetimes = &self.shape.lifetimes;
        (!lifetimes.is_empty()).then(|| quote!(<#(#lifetimes),*>))
    }

    pub(crate) fn witness_name(&self) -> Ident {
        if self.is_class_method() {
            self.selector.hidden("class_has")
        } else {
            self.selector.finder()
        }
    }

    fn finder_name(&self) -> Ident {
        if self.is_class_method() {
            self.selector.hidden("class_send")
        } else {
            self.selector.finder()
        }
    }

    /// `owner` is the type or qualified trait that has the finder.
    pub(crate) fn typed_method(&self, core: &Core, owner: &TokenStream) -> Piece {
        let (mut sig, names) = piece::with_plain_names(&self.function.sig);
        if let Some(FnArg::Typed(class)) = sig.inputs.first_mut()
            && self.function.body.is_some()
        {
            // If the user wrote another type, the proof of the body reports that, and once is enough.
            *class.ty = Type::Verbatim(quote!(#core::Class));
        }
        let (finder, receiver, arguments) = (self.finder_name(), &names[0], &names[1..]);
        let finder = quote_spanned!(generated(self.selector.span)=> #owner::#finder(#receiver));
        let body = if self.markers.optional.is_some() {
            let result = &self.shape.result;
            sig.output = parse_quote!(-> ::core::option::Option<#result>);
            quote!({ #finder.send_if_answered((#(#arguments,)*)) })
        } else if let Some(fallback) = &self.markers.or_else {
            quote!({
                match #finder.try_send((#(#arguments,)*)) {
                    ::core::result::Result::Ok(__result) => __result,
                    ::core::result::Result::Err(__error) => #fallback(#receiver, __error),
                }
            })
        } else {
            quote!({ #finder.send((#(#arguments,)*)) })
        };

        let mut attrs = Attrs::of(&self.function);
        // A message may be sent by name alone.
        attrs.scope.insert(0, quote!(#[allow(dead_code)]));
        if names.len() >= MANY_PARAMETERS {
            attrs.scope.insert(0, quote!(#[allow(clippy::too_many_arguments)]));
        }
        if self.shape.parameters.iter().any(|ty| matches!(bare(ty), Type::Never(_))) {
            attrs.scope.insert(0, quote!(#[allow(unreachable_code)]));
        }
        attrs.for_definition = vec![quote!(#[inline] #[track_caller])];
        Piece { attrs, sig: sig.into_token_stream(), body }
    }

    /// The type that the finder and the witness return.
    pub(crate) fn typed_message_type(&self, private: &TokenStream) -> TokenStream {
        match &self.shape.receiver {
            _ if self.is_class_method() => self.shape.typed_message_type(private, quote!('static)),
            Some(lifetime) => self.shape.typed_message_type(private, lifetime),
            None => self.shape.typed_message_type(private, quote!('_)),
        }
    }

    /// The finder. `make` gives its value from a reference to the receiver.
    pub(crate) fn finder(
        &self,
        core: &Core,
        private: &TokenStream,
        make: impl FnOnce(TokenStream) -> TokenStream,
    ) -> Piece {
        let (name, generics, ty) =
            (self.finder_name(), self.generics(), self.typed_message_type(private));
        if !self.is_class_method() {
            let (own, value) = (&self.shape.receiver, make(quote!(self)));
            return self.hidden(quote!(fn #name #generics(&#own self) -> #ty), quote!({ #value }));
        }
        // With no reference among its inputs, this refuses a result with an elided lifetime.
        let class = local("class");
        let value =
            make(quote!(<&'static #core::Object as ::core::convert::From<_>>::from(#class)));
        self.hidden(quote!(fn #name #generics(#class: #core::Class) -> #ty), quote!({ #value }))
    }

    /// The witness of a class method. It is never called.
    pub(crate) fn class_witness(&self, private: &TokenStream) -> Option<Piece> {
        self.is_class_method().then(|| {
            let (name, generics, ty) =
                (self.witness_name(), self.generics(), self.typed_message_type(private));
            self.hidden(
                quote!(fn #name #generics(&self) -> #ty),
                quote!({ ::core::unreachable!() }),
            )
        })
    }

    /// Lets `msg_send!` tell a slip in this method's labels from another message.
    pub(super) fn keyword_marker(&self, private: &TokenStream) -> Option<Piece> {
        let is_wanted = !self.is_class_method() && self.markers.selector.is_none();
        is_wanted.then(|| self.marker(&self.selector.keyword_marker(), quote!(#private::Spelled)))
    }

    /// The name of the marker by which a subclass finds that it has renamed a parameter.
    pub(super) fn arity_marker_name(&self) -> Option<Ident> {
        let has_labels = self.names.len() > 1 && self.markers.selector.is_none();
        let side = if self.is_class_method() { "class" } else { "instance" };
        has_labels.then(|| self.selector.arity_marker(side))
    }

    pub(super) fn arity_marker(&self, private: &TokenStream) -> Option<Piece> {
        Some(self.marker(&self.arity_marker_name()?, quote!(#private::SameLabels)))
    }

    /// A method that passes on what the search for a finder found, if that meets `bound`.
    fn marker(&self, name: &Ident, bound: TokenStream) -> Piece {
        let (found, bound) = (local("found"), located(bound, self.selector.span));
        self.hidden(quote!(fn #name<__E: #bound>(&self, #found: __E) -> __E), quote!({ #found }))
    }
}

impl Piece {
    /// For a trait, where the `impl` around it cannot hide it from the documentation.
    pub(crate) fn undocumented(mut self) -> Self {
        self.attrs.for_callers.push(quote!(#[doc(hidden)]));
        self
    }
}

/// The `TypeOps` of the types in the messages' signatures, as a slice.
pub(crate) fn type_ops<'a>(
    core: &Core,
    messages: impl Iterator<Item = &'a Message>,
) -> TokenStream {
    let private = core.private();
    let (mut shared, mut items) = (Vec::new(), TokenStream::new());
    for message in messages {
        // A type under a `cfg` may not exist, so it stands for no other use.
        let (cfgs, known) = (message.cfgs(), shared.len());
        message.shape.collect_probed(&mut shared);
        items.extend(shared[known..].iter().map(|ty| quote!(#cfgs #private::type_ops!(#ty),)));
        if !cfgs.is_empty() {
            shared.truncate(known);
        }
    }
    quote!(&[#items])
}
