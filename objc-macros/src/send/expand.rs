//! Emitting a send: a chain of the steps in `objc-core`'s `send/message.rs`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::{Name, Receiver, Send, Types};
use crate::paths::{generated, local, located};
use crate::shape::Shape;

impl Send {
    pub(super) fn emit(&self) -> TokenStream {
        let (Self { arguments, .. }, private) = (self, self.core.private());
        let (opened, object, chosen) = (local("opened"), local("object"), local("selector"));
        let open = match &self.receiver {
            Receiver::Object(receiver) => {
                let borrowed = quote_spanned!(generated(receiver.span())=> &(#receiver));
                let slot = located(quote!(&mut #private::None), receiver.span());
                located(quote!(#private::open(#borrowed, #slot)), receiver.span())
            }
            Receiver::Super(span, receiver) => {
                let class = Ident::new("Self", *span);
                located(quote!(#private::open_super::<#class, _>(#receiver)), *span)
            }
        };
        let (choose, selector, span) = match &self.selector {
            Name::Written(selector) => {
                (None, quote!(&#private::Site(#selector, #private::Inferred::NEW)), selector.span)
            }
            Name::Computed(selector) => {
                let core = &self.core;
                (
                    Some(quote!(let #chosen: #core::Sel = #selector;)),
                    quote!(#chosen),
                    selector.span(),
                )
            }
        };
        let message = self.message(&opened, &object, &chosen);
        let result = if let Types::Result(ty) = &self.types {
            quote!(#ty)
        } else {
            quote_spanned!(generated(span)=> _)
        };
        let classify = arguments
            .iter()
            .map(|argument| quote_spanned!(generated(argument.span())=> .classify()));
        let finish = Ident::new(&self.finish.to_string(), generated(span));
        let import = (!arguments.is_empty())
            .then(|| quote!(#[allow(unused_imports)] use #private::ClassifyOwned as _;));
        // The receiver is the scrutinee so that, if it is a temporary, the result can borrow from it.
        quote! {
            match #open {
                #opened => {
                    #import
                    #choose
                    match #opened.object {
                        #private::Some(#object) => { #message }
                        _ => #opened.address.nil(),
                    }
                    .with((#(#arguments,)*))
                    #(#classify)*
                    .#finish::<#result>(#selector)
                }
            }
        }
    }

    /// The `Message` to a receiver that is not nil, with its typed entry if it has one.
    fn message(&self, opened: &Ident, object: &Ident, chosen: &Ident) -> TokenStream {
        let private = self.core.private();
        match (&self.selector, &self.types) {
            (_, Types::Signature(shape)) => {
                let entry = self.written_entry(shape, object, chosen);
                quote!(#opened.address.message(#entry))
            }
            (Name::Computed(_), _) => quote!(let _ = #object; #opened.address.message(())),
            (Name::Written(selector), _) => {
                let (entry, marker) = (selector.entry(), selector.keyword_marker());
                let typed = located(quote!(#object.#entry()), selector.span);
                let found = located(quote!(#object.#marker(#typed)), selector.span);
                quote! {
                    trait __Untyped {
                        fn #entry(&self) {}
                        fn #marker<__E>(&self, #object: __E) -> __E { #object }
                    }
                    impl __Untyped for #private::End {}
                    #opened.address.message(#found)
                }
            }
        }
    }

    /// A function pointer's type is the one place in an expression that can bind lifetimes.
    fn written_entry(&self, shape: &Shape, object: &Ident, chosen: &Ident) -> TokenStream {
        let (core, private) = (&self.core, self.core.private());
        let signature = shape.signature(core);
        let key = match &self.selector {
            Name::Written(selector) => {
                quote!(const { &#private::TypedSel::new(#selector, unsafe { #signature }) })
            }
            Name::Computed(_) => quote!(#chosen.key(unsafe { #signature })),
        };
        let (receiver, others, result) = shape.explicit();
        let entry = Shape { result, ..shape.clone() }.entry_type(core, &receiver);
        let ties = quote!(::core::marker::PhantomData<(#(&#others (),)*)>);
        let held = local("key");
        quote! {
            #private::fixed::<for<#receiver, #(#others),*> fn(&#receiver #core::Object, #private::StaticKey, #ties) -> #entry>(
                |#object, #held, _| unsafe { #private::Entry::written(#object, #held) },
            )(#core::ObjectType::as_object(#object), #key, ::core::marker::PhantomData)
        }
    }
}
