//! The statics that hold a block's or a protocol's declarations.
//!
//! Each item costs compile time, so messages share one array. Only those with other `cfg`s need
//! another, since a macro cannot count the elements that a condition leaves.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::Ident;

use super::method::Message;
use crate::paths::Core;

#[derive(Default)]
pub(crate) struct Tables(Vec<Table>);

struct Table {
    name: Ident,
    cfgs: TokenStream,
    declarations: Vec<TokenStream>,
}

impl Tables {
    /// Adds the declaration of `message`, and returns its place.
    pub(crate) fn add(&mut self, message: &Message, declaration: TokenStream) -> TokenStream {
        let cfgs = message.cfgs();
        let shared = self.0.iter().position(|table| cfgs.is_empty() && table.cfgs.is_empty());
        let at = shared.unwrap_or_else(|| {
            let name = format_ident!("__METHODS_{}", self.0.len());
            self.0.push(Table { name, cfgs, declarations: Vec::new() });
            self.0.len() - 1
        });
        let Table { name, declarations, .. } = &mut self.0[at];
        let index = Literal::usize_unsuffixed(declarations.len());
        declarations.push(declaration);
        quote!(#name[#index])
    }

    pub(crate) fn statics(&self, core: &Core) -> TokenStream {
        let statics = self.0.iter().map(|Table { name, cfgs, declarations }| {
            let count = declarations.len();
            quote!(#cfgs static #name: [#core::Declaration; #count] = unsafe { [#(#declarations),*] };)
        });
        statics.collect()
    }

    /// Every table, as a `&[&[Declaration]]`.
    pub(super) fn slices(&self) -> TokenStream {
        let slices = self.0.iter().map(|Table { name, cfgs, .. }| quote!(#cfgs &#name));
        quote!(&[#(#slices),*])
    }
}
