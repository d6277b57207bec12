//! Emitting a send: a `Message`, and a chain of calls on it. See `objc-core`'s `send/site/message.rs`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::{Name, Receiver, Send, Types};
use crate::paths::{generated, local, located};
use crate::shape::Shape;

impl Send {
    pub(super) fn emit(&self) -> TokenStream {
        let (arguments, private) = (&self.arguments, self.core.private());
        let (object, address, computed) = (local("object"), local("address"), local("selector"));
        let (open, opened) = (self.open(), local("opened"));
        let (compute, selector, span) = match &self.selector {
            Name::Written(selector) => (
                None,
                quote!(&#private::WrittenSel(#selector, #private::Inferred::NEW)),
                selector.span,
            ),
            Name::Computed(selector) => {
                let core = &self.core;
                (
                    Some(quote!(let #computed: #core::Sel = #selector;)),
                    quote!(#computed),
                    selector.span(),
                )
            }
        };
        let typed_message = self.typed_message(&object, &computed);

        let at = generated(span);
        let classify =
            arguments.iter().map(|it| quote_spanned!(generated(it.span())=> .classify()));
        let import = (!arguments.is_empty())
            .then(|| quote!(#[allow(unused_imports)] use #private::ClassifyOwned as _;));
        // The type that the compiler infers for this `0` says whether nil may give the result.
        let may_give_default = self.finish == "send";
        let nil_choice = may_give_default.then(|| quote_spanned!(at=> 0));
        let result = match &self.types {
            Types::Result(ty) if may_give_default => Some(quote!(::<#ty, _, _>)),
            Types::Result(ty) => Some(quote!(::<#ty>)),
            Types::Inferred | Types::Signature(_) => None,
        };
        let mut finish = self.finish.clone();
        finish.set_span(at);
        let arguments = quote_spanned!(at=> (#(#arguments,)*));

        // The receiver is the scrutinee so that, if it is a temporary, the result can borrow from it.
        quote! {
            match #open {
                #opened => {
                    #import
                    #compute
                    match #opened {
                        #private::Some((#object, #address)) => #private::To(#address, #typed_message),
                        _ => #private::ToNil,
                    }
                    .with(#arguments)
                    #(#classify)*
                    .#finish #result(#selector, #nil_choice)
                }
            }
        }
    }

    /// The receiver as an `Opened`.
    fn open(&self) -> TokenStream {
        let private = self.core.private();
        match &self.receiver {
            Receiver::Object(receiver) => {
                let receiver = receiver.to_token_stream();
                let at = receiver.span();
                let private = located(private, at);
                quote_spanned!(generated(at)=> #private::open(&(#receiver), &mut #private::None))
            }
            Receiver::Super(span, receiver) => {
                let class = Ident::new("Self", *span);
                located(quote!(#private::open_super::<#class, _>(#receiver)), *span)
            }
        }
    }

    /// The `TypedMessage` that the type of `object` has for the message, or `()`.
    fn typed_message(&self, object: &Ident, computed: &Ident) -> TokenStream {
        let private = self.core.private();
        match (&self.selector, &self.types) {
            (_, Types::Signature(shape)) => self.written_entry(shape, object, computed),
            (Name::Computed(_), _) => quote!({ let _ = #object; }),
            (Name::Written(selector), _) => {
                let (finder, marker) = (selector.finder(), selector.keyword_marker());
                let fallback = quote! {
                    trait __Untyped {
                        fn #finder(&self) {}
                        fn #marker<__E>(&self, #object: __E) -> __E { #object }
                    }
                    impl __Untyped for #private::End {}
                };
                let mut object = object.clone();
                object.set_span(object.span().located_at(selector.span));
                let at = generated(selector.span);
                let search = quote_spanned!(at=> #object.#marker(#object.#finder()));
                quote!({ #fallback #search })
            }
        }
    }

    /// A function pointer's type is the one place in an expression that can bind lifetimes.
    fn written_entry(&self, shape: &Shape, object: &Ident, computed: &Ident) -> TokenStream {
        let (core, private) = (&self.core, self.core.private());
        let signature = shape.signature(private);
        let typed_selector = match &self.selector {
            Name::Written(selector) => {
                quote!(const { &#private::TypedSel::new(#selector, unsafe { #signature }) })
            }
            Name::Computed(_) => quote!(#computed.typed(unsafe { #signature })),
        };
        let (receiver, others, result) = shape.explicit();
        let typed_message =
            Shape { result, ..shape.clone() }.typed_message_type(private, &receiver);
        let ties = quote!(::core::marker::PhantomData<(#(&#others (),)*)>);
        let held = local("typed_selector");
        quote! {
            #private::fixed::<for<#receiver, #(#others),*> fn(&#receiver #core::Object, #private::StaticTypedSel, #ties) -> #typed_message>(
                |#object, #held, _| unsafe { #private::TypedMessage::written(#object, #held) },
            )(#core::ObjectType::as_object(#object), #typed_selector, ::core::marker::PhantomData)
        }
    }
}
