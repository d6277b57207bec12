//! `impl Protocol for Class`: the checks that a block supplies what its protocol asks for.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::Block;
use crate::paths::{Core, generated};

impl Block {
    /// The adopted protocol as an `Option<Protocol>`, and the checks.
    pub(super) fn adoption(&self, core: &Core) -> (TokenStream, TokenStream) {
        let Some(protocol) = &self.protocol else {
            return (quote!(::core::option::Option::None), TokenStream::new());
        };
        let private = core.private();
        let object = quote!(dyn #protocol);
        let typed =
            self.messages().map(|message| message.declared_in(core, &object, "in_protocol", &[]));
        let supplied = self.messages().map(|message| {
            let (cfgs, name) = (message.cfgs(), message.sided_name());
            quote!(#cfgs #name)
        });
        let complete = quote_spanned! {generated(protocol.span())=>
            const _: () = require(<dyn #protocol as ProtocolType>::REQUIRED, &[#(#supplied),*]);
        };
        let checks = quote! {
            #(#typed)*
            const _: () = {
                use #core::ProtocolType;
                use #private::require;
                #complete
            };
        };
        (
            quote!(::core::option::Option::Some(<dyn #protocol as #core::ProtocolType>::PROTOCOL)),
            checks,
        )
    }
}
