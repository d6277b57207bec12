//! The pieces that one message expands to, wherever it is declared.
//!
//! | Piece | What it is |
//! |-|-|
//! | body | The user's function under a hidden name. Its address is what the caches hold. |
//! | typed method | The user's name and signature. It sends the message. |
//! | entry | A hidden method, named after the selector, by which `msg_send!` finds the types. |
//! | declaration | The constant that start-up registers and reflection shows. |

use std::collections::HashSet;
use std::mem;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, FnArg, Ident, Pat, Signature, Visibility, parse_quote};

use super::method::Message;
use crate::attrs::{self, FOR_CALLERS};
use crate::lints::{self, Part};
use crate::paths::{Core, generated, local, located};
use crate::tokens::size;

/// A body of up to this many tokens is offered for inlining into other crates.
const SMALL_BODY: usize = 64;

/// A function in two parts, so that a trait can declare it and an `impl` define it.
pub(crate) struct Piece {
    /// The `cfg`s and lint levels, for both parts.
    pub(crate) scope: TokenStream,
    /// For whoever calls it.
    pub(crate) outer_attrs: TokenStream,
    /// For its definition.
    pub(crate) inner_attrs: TokenStream,
    pub(crate) sig: Signature,
    pub(crate) body: TokenStream,
}

impl Piece {
    /// The function, whole.
    pub(crate) fn whole(&self, vis: impl ToTokens) -> TokenStream {
        let Self { scope, outer_attrs, inner_attrs, sig, body } = self;
        quote!(#scope #outer_attrs #inner_attrs #vis #sig #body)
    }

    pub(crate) fn declaration(&self) -> TokenStream {
        let (Self { scope, outer_attrs, .. }, (sig, _)) = (self, with_plain_names(&self.sig));
        quote!(#scope #outer_attrs #sig;)
    }

    pub(crate) fn definition(&self) -> TokenStream {
        let Self { scope, inner_attrs, sig, body, .. } = self;
        quote!(#scope #inner_attrs #sig #body)
    }

    /// Splits a function that the user wrote, `cfg`s and markers aside.
    pub(crate) fn of(function: &super::syntax::Function) -> Self {
        let attrs = function.foreign_attrs();
        let outer = attrs::only(&attrs, FOR_CALLERS);
        let inner = attrs::except(&attrs, &[FOR_CALLERS, lints::LEVELS, &["cfg"]].concat());
        let [of_interface, of_body] =
            [Part::Interface, Part::Body].map(|part| lints::expected(&attrs, part));
        Self {
            scope: scope(&attrs),
            outer_attrs: quote!(#(#outer)* #of_interface),
            inner_attrs: quote!(#(#inner)* #of_body),
            sig: function.sig.clone(),
            body: function.body_or_stub(),
        }
    }
}

fn scope(attrs: &[Attribute]) -> TokenStream {
    [attrs::cfgs(attrs), lints::levels(attrs)].into_iter().collect()
}

/// `sig` with a plain name for each parameter, and an expression for each.
fn with_plain_names(sig: &Signature) -> (Signature, Vec<TokenStream>) {
    let mut sig = sig.clone();
    let rename = |(index, input): (usize, &mut FnArg)| match input {
        FnArg::Receiver(receiver) => {
            receiver.mutability = None;
            receiver.self_token.to_token_stream()
        }
        FnArg::Typed(input) => {
            // The two kinds of name differ in hygiene, so that they cannot collide.
            let at = input.pat.span();
            let name = match &*input.pat {
                Pat::Ident(binding) => {
                    let mut name = binding.ident.clone();
                    name.set_span(Span::mixed_site().located_at(at));
                    name
                }
                _ => format_ident!("argument_{index}", span = generated(at)),
            };
            (input.attrs, *input.pat) = (Vec::new(), parse_quote!(#name));
            name.into_token_stream()
        }
    };
    let names = sig.inputs.iter_mut().enumerate().map(rename).collect();
    (sig, names)
}

/// Whether `super(...)` stands anywhere in `tokens`.
fn sends_to_super(tokens: TokenStream) -> bool {
    let mut after_super = false;
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mem::take(&mut after_super) || sends_to_super(group.stream()),
        other => {
            after_super = matches!(other, TokenTree::Ident(word) if word == "super");
            false
        }
    })
}

impl Message {
    pub(crate) fn cfgs(&self) -> TokenStream {
        attrs::cfgs(&self.function.attrs)
    }

    fn hidden(&self, sig: Signature, body: TokenStream) -> Piece {
        let outer_attrs = quote!(#[doc(hidden)]);
        Piece {
            scope: scope(&self.function.attrs),
            outer_attrs,
            inner_attrs: quote!(#[inline]),
            sig,
            body,
        }
    }

    pub(super) fn body_name(&self) -> Ident {
        let name = &self.function.sig.ident;
        format_ident!("__objc_{}", name.unraw(), span = generated(name.span()))
    }

    pub(super) fn body(&self) -> Option<Piece> {
        let tokens = self.function.body.as_ref()?.stream();
        let mut piece = Piece::of(&self.function);
        let has_hint =
            self.function.attrs.iter().any(|attr| attrs::holds(&attr.meta, &["inline", "cold"]));
        if !has_hint && size(tokens) <= SMALL_BODY {
            piece.inner_attrs.extend(quote!(#[inline]));
        }
        piece.scope = [lints::spared(&self.function.vis), piece.scope].into_iter().collect();
        piece.outer_attrs = quote!(#[doc(hidden)]);
        piece.sig.ident = self.body_name();
        Some(piece)
    }

    /// The hidden method on the class's type that stands for this message.
    pub(crate) fn witness_name(&self) -> Ident {
        if self.is_class_method() {
            self.selector.hidden("class_has")
        } else {
            self.selector.entry()
        }
    }

    fn entry_name(&self) -> Ident {
        if self.is_class_method() {
            self.selector.hidden("class_send")
        } else {
            self.selector.entry()
        }
    }

    /// `owner` is the type or qualified trait that has the entry.
    pub(crate) fn typed_method(&self, owner: &TokenStream) -> Piece {
        let (mut sig, names) = with_plain_names(&self.function.sig);
        let (entry, receiver, arguments) = (self.entry_name(), &names[0], &names[1..]);
        let mut send = quote!(send);
        if self.markers.optional.is_some() {
            let result = &self.shape.result;
            (sig.output, send) =
                (parse_quote!(-> ::core::option::Option<#result>), quote!(send_if_answered));
        }
        let Piece { scope, outer_attrs, .. } = Piece::of(&self.function);
        // A message may be sent by name alone.
        let scope = quote!(#[allow(dead_code, clippy::too_many_arguments)] #scope);
        let entry = located(quote!(#owner::#entry(#receiver)), self.selector.span);
        let body = match &self.markers.or_else {
            None => quote!({ #entry.#send((#(#arguments,)*)) }),
            Some(fallback) => quote!({
                match #entry.try_send((#(#arguments,)*)) {
                    ::core::result::Result::Ok(__result) => __result,
                    ::core::result::Result::Err(__error) => #fallback(#receiver, __error),
                }
            }),
        };
        Piece { scope, outer_attrs, inner_attrs: quote!(#[inline] #[track_caller]), sig, body }
    }

    /// The body's type as a function pointer, in a block for `class`.
    pub(super) fn body_type(&self, core: &Core, class: &syn::Type) -> TokenStream {
        let ((own, others, result), parameters) = (self.shape.explicit(), &self.shape.parameters);
        let receiver =
            if self.is_class_method() { quote!(#core::Class) } else { quote!(&#own #class) };
        quote!(for<#own, #(#others),*> fn(#receiver, #(#parameters),*) -> #result)
    }

    /// The type that the witness returns.
    pub(crate) fn witness_type(&self, core: &Core) -> TokenStream {
        match &self.shape.receiver {
            _ if self.is_class_method() => self.shape.entry_type(core, quote!('static)),
            Some(lifetime) => self.shape.entry_type(core, lifetime),
            None => self.shape.entry_type(core, quote!('_)),
        }
    }

    /// The entry. `make` gives its value from an expression for the receiver.
    pub(crate) fn entry(
        &self,
        core: &Core,
        make: impl FnOnce(TokenStream) -> TokenStream,
    ) -> Piece {
        let (name, ty) = (self.entry_name(), self.witness_type(core));
        let (lifetimes, own) = (&self.shape.lifetimes, &self.shape.receiver);
        if !self.is_class_method() {
            let value = make(quote!(self));
            return self.hidden(
                parse_quote!(fn #name<#(#lifetimes),*>(&#own self) -> #ty),
                quote!({ unsafe { #value } }),
            );
        }
        // With no reference among its inputs, this refuses a result whose elided lifetime is an
        // argument's. The typed method proves, by calling it, that the first parameter is a `Class`.
        let class = local("class");
        let value =
            make(quote!(<&'static #core::Object as ::core::convert::From<_>>::from(#class)));
        self.hidden(
            parse_quote!(fn #name<#(#lifetimes),*>(#class: #core::Class) -> #ty),
            quote!({ unsafe { #value } }),
        )
    }

    /// For a class method, an instance method that subclasses find it by. It is never called.
    pub(crate) fn witness(&self, core: &Core) -> Option<Piece> {
        let (name, ty, lifetimes) =
            (self.witness_name(), self.witness_type(core), &self.shape.lifetimes);
        let sig = || parse_quote!(fn #name<#(#lifetimes),*>(&self) -> #ty);
        self.is_class_method().then(|| self.hidden(sig(), quote!({ ::core::unreachable!() })))
    }

    /// Lets `msg_send!` tell a slip in this method's labels from another message.
    pub(super) fn keyword_marker(&self, core: &Core) -> Option<Piece> {
        let (private, name) = (core.private(), self.selector.keyword_marker());
        let entry = local("entry");
        let piece = || {
            let bound = located(quote!(#private::Spelled), self.selector.span);
            self.hidden(
                parse_quote!(fn #name<__E: #bound>(&self, #entry: __E) -> __E),
                quote!({ #entry }),
            )
        };
        (!self.is_class_method() && self.markers.selector.is_none()).then(piece)
    }

    /// The `Key`, as an expression that needs an `unsafe` block.
    pub(crate) fn key(&self, core: &Core) -> TokenStream {
        let (private, selector, signature) =
            (core.private(), &self.selector, self.shape.signature(core));
        quote!(#private::TypedSel::new(#selector, #signature))
    }

    /// The `Declaration`, as an expression that needs an `unsafe` block. `code` is a `*const ()`.
    pub(crate) fn declaration(
        &self,
        core: &Core,
        vis: &Visibility,
        code: &TokenStream,
    ) -> TokenStream {
        let (private, key, markers) = (core.private(), self.key(core), &self.markers);
        let about = attrs::about(core, &self.function.sig.ident, vis, &self.function.attrs);
        let names = self
            .names
            .iter()
            .map(|name| name.as_ref().map_or("_".into(), |name| name.unraw().to_string()));
        let flags = [
            markers.class_method.map(|_| quote!(CLASS_METHOD)),
            markers.property.map(|_| quote!(PROPERTY)),
            markers.selector.as_ref().map(|_| quote!(CUSTOM_SELECTOR)),
            markers.optional.map(|_| quote!(OPTIONAL)),
            markers
                .class_method
                .and(self.function.body.as_ref())
                .filter(|body| sends_to_super(body.stream()))
                .map(|_| quote!(SENDS_TO_SUPER)),
        ];
        let flags = flags.into_iter().flatten();
        quote!(#private::Declaration::new(#key, #code, #about, &[#(#names),*], 0 #(| #private::Declaration::#flags)*))
    }

    /// Compiles only if `&within` has this message with these types. `judge` is the trait that
    /// complains if it has none, and `imports` are traits to look in.
    pub(super) fn declared_in(
        &self,
        core: &Core,
        within: &TokenStream,
        judge: &str,
        imports: &[syn::Path],
    ) -> TokenStream {
        let (private, cfgs, witness, ty) =
            (core.private(), self.cfgs(), self.witness_name(), self.witness_type(core));
        let (lifetimes, own, this) = (&self.shape.lifetimes, &self.shape.receiver, local("this"));
        let at = self.function.sig.ident.span();
        let judge = Ident::new(judge, Span::call_site());
        let (judge, ty) = (located(quote!(#private::#judge), at), located(ty, at));
        let found = located(quote!(#this.#witness()), at);
        quote! {
            #cfgs
            const _: () = {
                #(use #imports as _;)*
                trait __Missing {
                    fn #witness<__E: #judge>(&self) -> __E { ::core::unreachable!() }
                }
                impl __Missing for #private::End {}
                fn __check<#(#lifetimes),*>(#this: &#own #within) -> #ty { #found }
            };
        }
    }
}

/// The `Abilities` of the types in the messages' signatures, as a slice.
pub(crate) fn abilities<'a>(
    core: &Core,
    messages: impl Iterator<Item = &'a Message>,
) -> TokenStream {
    let private = core.private();
    let (mut shared, mut items) = (Vec::new(), TokenStream::new());
    for message in messages {
        // A type under a `cfg` may not exist, so it stands for no other use.
        let (cfgs, known) = (message.cfgs(), shared.len());
        message.shape.collect_probed(&mut shared);
        items.extend(shared[known..].iter().map(|ty| quote!(#cfgs #private::abilities!(#ty),)));
        if !cfgs.is_empty() {
            shared.truncate(known);
        }
    }
    quote!(&[#items])
}

/// A function that compiles only if each message's result suits any receiver.
pub(super) fn receiver_checks<'a>(
    core: &Core,
    messages: impl Iterator<Item = &'a Message>,
) -> TokenStream {
    let mut seen = HashSet::new();
    let checks = messages.filter_map(|message| {
        let (cfgs, check) = (message.cfgs(), message.shape.receiver_check(core)?);
        // Two crates' `$crate` read the same.
        let mut is_new = |text: String| text.contains('$') || seen.insert(text);
        Some(quote!(#cfgs #check)).filter(|check| is_new(check.to_string()))
    });
    quote!(fn __any_receiver() { #(#checks)* })
}
