//! `impl Protocol for Class`: the checks that a block supplies what its protocol asks for.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;

use super::Block;
use super::method::Member;
use crate::attrs;
use crate::paths::{Core, local, located};

impl Block {
    /// The adopted protocol as a constant `Option<Protocol>`, which fails if a required method is
    /// missing, and the checks of each method's types.
    pub(super) fn adoption(&self, core: &Core) -> (TokenStream, TokenStream) {
        let Some(protocol) = &self.protocol else {
            return (quote!(::core::option::Option::None), TokenStream::new());
        };
        let private = core.private();
        let object = located(quote!(dyn #protocol), protocol.span());
        let typed = self.messages().map(|message| message.declared_in(&object, "InProtocol", &[]));
        let supplied = self.messages().map(|message| {
            let (cfgs, name) = (message.cfgs(), message.sided_name());
            quote!(#cfgs #name)
        });
        // A method whose mistakes have been reported is not missing as well.
        let broken = self.members.iter().filter(|member| matches!(member, Member::Broken(_)));
        let broken = broken.map(|member| attrs::cfgs(member.attrs()));
        let complaint = local("complaint");
        let complain = located(quote!(::core::panic!("{}", #complaint)), protocol.span());
        let value = quote! {
            match #private::adoption::<#object>(&[#(#supplied),*]) {
                (_, ::core::option::Option::Some(#complaint)) if <[()]>::is_empty(&[#(#broken ()),*]) => #complain,
                (__protocol, _) => ::core::option::Option::Some(__protocol),
            }
        };
        (value, typed.collect())
    }
}
