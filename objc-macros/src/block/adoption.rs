//! `impl Protocol for Class`: the checks that a block supplies what its protocol asks for.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::Block;
use super::method::Member;
use crate::attrs;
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
            self.messages().map(|message| message.declared_in(core, &object, "InProtocol", &[]));
        let supplied = self.messages().map(|message| {
            let (cfgs, name) = (message.cfgs(), message.sided_name());
            quote!(#cfgs #name)
        });
        let complete = quote_spanned! {generated(protocol.span())=>
            require(<dyn #protocol as ProtocolType>::REQUIRED, &[#(#supplied),*])
        };
        // A method whose mistakes have been reported is not missing as well.
        let broken = self.members.iter().filter(|member| matches!(member, Member::Broken(_)));
        let broken = broken.map(|member| attrs::cfgs(member.attrs()));
        let checks = quote! {
            #(#typed)*
            const _: () = {
                use #core::ProtocolType;
                use #private::require;
                if <[()]>::is_empty(&[#(#broken ()),*]) {
                    #complete
                }
            };
        };
        (
            quote!(::core::option::Option::Some(<dyn #protocol as #core::ProtocolType>::PROTOCOL)),
            checks,
        )
    }
}
