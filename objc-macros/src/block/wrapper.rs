//! `#[wraps]`: a category's method that runs round the one that is there.
//!
//! The body becomes a safe function that takes what `original!` calls as one more parameter. Two
//! closures call it, one for each form that the runtime has of a wrapper. They are expanded as those
//! of `imp!` are, so the compiler proves them in the same way.

use proc_macro2::{Group, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Ident, Type, parse_quote};

use super::method::Message;
use super::syntax::Function;
use crate::attrs;
use crate::imp::{self, Closure, Product};
use crate::paths::{Core, generated, local, located};
use crate::tokens::regroup;

impl Message {
    pub(super) fn is_wrapper(&self) -> bool {
        self.markers.wraps.is_some()
    }

    /// The user's function, with the parameter that `original!` calls.
    pub(super) fn wrapper_function(&self) -> Function {
        let (own, others, result) = self.shape.explicit();
        let (parameters, original) = (&self.shape.parameters, local("_original"));
        let mut function = self.function.clone();
        let sig = &mut function.sig;
        if let Some(receiver) = sig.receiver().map(|receiver| receiver.self_token) {
            sig.generics = parse_quote!(<#own, #(#others),*>);
            sig.inputs[0] = parse_quote!(&#own #receiver);
        }
        if self.shape.lends() {
            sig.output = parse_quote!(-> #result);
        }
        sig.inputs.push(parse_quote! {
            #original: impl ::core::marker::Copy + ::core::ops::Fn(#(#parameters),*) -> #result
        });
        function.attrs.push(parse_quote! {
            #[allow(clippy::needless_lifetimes, clippy::elidable_lifetime_names, clippy::too_many_arguments, single_use_lifetimes)]
        });
        let connect = |body: Group| regroup(&body, imp::connect_wrapper(body.stream(), &original));
        function.body = function.body.map(connect);
        function
    }

    /// The block's hook for this wrapper. `home` is the qualified trait that has the body.
    pub(super) fn wrapper_hook(
        &self,
        core: &Core,
        class: &TokenStream,
        home: &TokenStream,
    ) -> TokenStream {
        let (private, at) = (core.private(), self.function.sig.ident.span());
        let (receiver, next) = (local("receiver"), local("next"));
        let names = imp::argument_names(self.shape.parameters.len());
        let (home, body) = (located(home, at), self.body_name());
        let calling = |original: TokenStream| quote_spanned!(generated(at)=> #home::#body(#receiver, #(#names,)* |#(#names),*| #original));

        let (own, others, result) = self.shape.explicit();
        let parameters = &self.shape.parameters;
        let (receiver_type, object) = if self.is_class_method() {
            (quote!(#core::Class), quote!(&#receiver))
        } else {
            (quote!(&#own #class), quote!(#core::ObjectType::as_object(#receiver)))
        };
        let call_next = calling(quote!(#next(#receiver, #(#names),*)));
        let plain = quote! {
            let #next = #private::fixed::<for<#own, #(#others),*> fn(#receiver_type, #(#parameters),*) -> #result>(
                |#receiver, #(#names),*| unsafe { __NEXT.call(#object, (#(#names,)*)) },
            );
            #call_next
        };
        let chained = calling(quote!(#core::original!(#(#names),*)));
        let [plain, chained] = [plain, chained].map(|body| {
            let closure = self.closure(core, class, [&receiver].into_iter().chain(&names), body);
            imp::emit(closure, Product::WrapperForm).unwrap_or_else(syn::Error::into_compile_error)
        });

        let (selector, is_class_method) = (&self.selector, self.is_class_method());
        let (cfgs, source, forms) = (self.cfgs(), attrs::source(core, at), local("forms"));
        quote! {
            #cfgs
            (
                #private::Hook::Wrap(|| {
                    static __NEXT: #private::NextCode = #private::NextCode::new();
                    let #forms = (#chained, #plain);
                    unsafe { #private::wrapper(#selector, #is_class_method, #forms.0, #forms.1, &__NEXT) }
                }),
                #source,
            )
        }
    }

    /// A closure with this method's types, whose parameters are `names`.
    fn closure<'a>(
        &self,
        core: &Core,
        class: &TokenStream,
        names: impl Iterator<Item = &'a Ident>,
        body: TokenStream,
    ) -> Closure {
        let (lifetimes, own) = (&self.shape.lifetimes, &self.shape.receiver);
        let receiver: Type = self.class_parameter().cloned().unwrap_or(parse_quote!(&#own #class));
        let types = [receiver].into_iter().chain(self.shape.parameters.iter().cloned());
        Closure {
            core: core.clone(),
            lifetimes: Some(parse_quote!(for<#(#lifetimes),*>)),
            inputs: names
                .map(|name| syn::Pat::Verbatim(name.to_token_stream()))
                .zip(types)
                .collect(),
            output: self.function.sig.output.clone(),
            body,
        }
    }
}
