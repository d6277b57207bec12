//! What makes the compiler prove that a body can be called as its declaration says.
//!
//! The runtime calls a body through a pointer, with any values of the declared types. Three checks
//! show that safe code could make every such call; `docs/safety.md` has the argument.
//!
//! 1. The address in the declaration is that of the body *coerced* to its [pointer type]. So the body
//!    takes and returns the declared types, and not others that a call would convert.
//! 2. A closure that is generic over every lifetime makes a [direct call] of the body. A coercion
//!    forgets the bounds that a type implies as written, and a direct call does not.
//! 3. A class method's [receiver is `Class`](Message::class_check).
//!
//! [pointer type]: Message::pointer_type
//! [direct call]: Message::direct_call

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Ident;
use syn::visit_mut::{self, VisitMut};

use super::method::Message;
use super::piece::with_plain_names;
use crate::paths::{generated, imported, located};

impl Message {
    /// The type of a pointer to the body, with `class` as the type of `Self`.
    pub(super) fn pointer_type(&self, class: &TokenStream) -> TokenStream {
        let (shape, parameters) = (&self.shape, &self.shape.parameters);
        let (own, others, result) = shape.explicit();
        let receiver = |lifetime: &dyn ToTokens| match self.class_parameter() {
            Some(written) => written.to_token_stream(),
            None => quote!(&#lifetime #class),
        };
        if shape.is_linked() || self.primitives().is_some() {
            let receiver = receiver(&own);
            return quote!(for<#own, #(#others),*> fn(#receiver, #(#parameters),*) -> #result);
        }
        // The result may hide a lifetime, which no pointer type can give to the receiver. So this is
        // the type for a `'static` receiver, and the direct call covers all others.
        let (private, receiver) = (imported(), receiver(&quote!('static)));
        let result = quote!(#private::StaticResult<for<#own> fn(&#own ()) -> #result>);
        quote!(for<#(#others),*> fn(#receiver, #(#parameters),*) -> #result)
    }

    /// A statement in which a closure that is never run calls `function`. `pointer` names the
    /// [pointer type](Self::pointer_type).
    pub(super) fn direct_call(
        &self,
        class: &TokenStream,
        pointer: &Ident,
        function: &TokenStream,
    ) -> TokenStream {
        let at = self.function.sig.ident.span();
        // An error speaks of these names, so they are the user's where there are any.
        let (_, mut names) = with_plain_names(&self.function.sig);
        names[0] = Ident::new("__receiver", generated(at));
        let mut call = quote_spanned!(generated(at)=> #function(#(#names),*));
        if self.markers.optional.is_some() {
            call = quote!(::core::option::Option::unwrap(#call));
        }
        if self.shape.is_linked() || self.is_class_method() {
            return quote_spanned!(generated(at)=> let _: #pointer = |#(#names),*| #call;);
        }
        // A sender may discard the result, so the closure must not assume what the result's type
        // implies, as it would if it returned it.
        let (own, others, result) = self.shape.explicit();
        let (private, parameters) = (located(imported(), at), &self.shape.parameters);
        let lifetime = Ident::new("__receiver_lifetime", generated(at));
        quote_spanned! {generated(at)=>
            let _: for<#own, #(#others),*> fn(#private::Exactly<#own>, &#own #class, #(#parameters),*) =
                |#lifetime, #(#names),*| {
                    #private::is_result::<for<#own> fn(&#own ()) -> #result, _>(#lifetime, #call)
                };
        }
    }

    /// For a class method, a statement that compiles only if its first parameter is a `Class`.
    pub(super) fn class_check(&self) -> Option<TokenStream> {
        let class = self.shape.erased(self.class_parameter()?);
        let private = imported();
        Some(quote!(let () = <#class as #private::IsClass>::CHECK;))
    }

    /// The names of the primitives in an instance method that has no other types. If those names hide
    /// no lifetime, the types imply no bound, and need no direct call.
    pub(super) fn primitives(&self) -> Option<Vec<String>> {
        self.shape.primitives().filter(|_| !self.is_class_method())
    }

    /// A text that two messages share only if their types are the same as written.
    pub(super) fn spelling(&self) -> Option<String> {
        let (shape, class) = (&self.shape, self.class_parameter());
        let mut roots = FindCrateRoots(false);
        for ty in shape.parameters.iter().chain([&shape.result]).chain(class) {
            roots.visit_type_mut(&mut ty.clone());
        }
        let (lifetimes, own) = (&shape.lifetimes, &shape.receiver);
        let (parameters, result) = (&shape.parameters, &shape.result);
        (!roots.0)
            .then(|| quote!(#(#lifetimes)*; #own; #class; #(#parameters),*; #result).to_string())
    }
}

/// A statement that compiles only if none of the types with these names hides a lifetime.
pub(super) fn hide_no_lifetime<'a>(names: impl Iterator<Item = &'a String>) -> TokenStream {
    let types = names.map(|name| Ident::new(name, Span::call_site()));
    quote!(let _: fn() -> (#(*const #types,)*);)
}

/// Finds the paths whose meaning depends on the crate that wrote them: `$crate::Name` and `::name`.
struct FindCrateRoots(bool);

impl VisitMut for FindCrateRoots {
    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        let starts_at_crate = path.segments.len() > 1 && path.segments[0].ident == "$crate";
        self.0 |= starts_at_crate || path.leading_colon.is_some();
        visit_mut::visit_path_mut(self, path);
    }
}
