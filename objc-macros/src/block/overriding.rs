//! The checks of a method against the declaration that it overrides or adopts.
//!
//! Each calls a hidden method on the type that should have the declaration. If that has none, the
//! search ends at a local trait. None of this matters to soundness: start-up compares the signatures.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Ident, Path};

use super::method::Message;
use crate::paths::{generated, imported, local, located};

impl Message {
    /// Compiles only if `&within` has this message with these types. `complaint` is the trait that
    /// words the error if it has none, and `imports` are traits to look in.
    pub(super) fn declared_in(
        &self,
        within: &TokenStream,
        complaint: &str,
        imports: &[Path],
    ) -> TokenStream {
        let at = self.function.sig.ident.span();
        let private = located(imported(), at);
        let (cfgs, witness, generics) = (self.cfgs(), self.witness_name(), self.generics());
        let (own, parameters, result) =
            (&self.shape.receiver, &self.shape.parameters, &self.shape.result);
        let ty = located(self.typed_message_type(&private), at);
        let complaint = Ident::new(complaint, Span::call_site().located_at(at));
        let [this, found, types] =
            ["__this", "__found", "__types"].map(|name| Ident::new(name, generated(at)));

        // The comparisons name the types that differ. The function's result then compares lifetimes.
        let compare = quote_spanned! {generated(at)=>
            let #found = #this.#witness();
            let #types = #private::types_of(#found);
            let #found = #private::SameParameters::<(#(#parameters,)*)>::then(#types.0, #found);
            #private::SameResult::<#result>::then(#types.1, #found)
        };
        quote! {
            #cfgs
            const _: () = {
                #(use #imports as _;)*
                trait __Missing {
                    fn #witness<__E: #private::#complaint>(&self) -> __E { ::core::unreachable!() }
                }
                impl __Missing for #private::End {}
                fn __check #generics(#this: &#own #within) -> #ty { #compare }
            };
        }
    }
}

/// Compiles only if no message has the name and number of arguments of a method of `&within`, but
/// other labels. One that is marked `#[overrides]` has a stricter check.
pub(super) fn same_labels<'a>(
    messages: impl Iterator<Item = &'a Message>,
    within: &TokenStream,
) -> Option<TokenStream> {
    let private = imported();
    let (mut fallbacks, mut searches) = (Vec::new(), Vec::new());
    for message in messages.filter(|message| message.markers.overrides.is_none()) {
        let Some(marker) = message.arity_marker_name() else { continue };
        let (cfgs, witness, at) = (message.cfgs(), message.witness_name(), message.selector.span);
        let this = located(local("this"), at);
        fallbacks.push(quote!(#cfgs fn #witness(&self) {} #cfgs fn #marker<__E>(&self, _: __E) {}));
        searches.push(quote_spanned!(generated(at)=> #cfgs #this.#marker(#this.#witness());));
    }
    let this = local("this");
    (!searches.is_empty()).then(|| {
        quote! {
            const _: () = {
                trait __Unrelated { #(#fallbacks)* }
                impl __Unrelated for #private::End {}
                fn __check(#this: &#within) { #(#searches)* }
            };
        }
    })
}
