//! The macros of `objc-core`. Depend on that crate, which re-exports them.
//!
//! Each macro parses its input into a model, checks it, and emits descriptions and thin glue. On an
//! error it still emits as much of the item as it can, so that editors keep working.

mod attrs;
mod block;
mod class;
mod errors;
mod fingerprint;
#[cfg(test)]
mod fuzz;
mod imp;
mod lints;
mod own_types;
mod paths;
mod protocol;
mod selector;
mod send;
mod shape;
mod tokens;

use proc_macro::TokenStream;
use quote::quote;

use crate::errors::Errors;
use crate::paths::Core;

/// Expands an attribute, given the path of `objc-core`, the other arguments and the item.
type Expand =
    fn(&Core, proc_macro2::TokenStream, proc_macro2::TokenStream) -> proc_macro2::TokenStream;

fn attribute(expand: Expand, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let (core, arguments) = Core::of_attribute(arguments.into(), &mut errors);
    let expansion = expand(&core, arguments, item.into());
    quote!(#errors #expansion).into()
}

#[doc = include_str!("../docs/objc_class.md")]
#[doc(alias("@interface", "@property", "@synthesize"))]
#[proc_macro_attribute]
pub fn objc_class(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(class::expand, arguments, item)
}

#[doc = include_str!("../docs/objc_methods.md")]
#[doc(alias("@implementation", "@dynamic"))]
#[proc_macro_attribute]
pub fn objc_methods(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(block::methods, arguments, item)
}

#[doc = include_str!("../docs/objc_category.md")]
#[doc(alias("category", "@interface", "@implementation"))]
#[proc_macro_attribute]
pub fn objc_category(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(block::category, arguments, item)
}

#[doc = include_str!("../docs/objc_protocol.md")]
#[doc(alias("@protocol", "@optional", "@required"))]
#[proc_macro_attribute]
pub fn objc_protocol(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(protocol::expand, arguments, item)
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn hide_body(names: TokenStream, item: TokenStream) -> TokenStream {
    block::body::hide(names.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn send(input: TokenStream) -> TokenStream {
    errors::expression(send::expand(input.into())).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn sel(input: TokenStream) -> TokenStream {
    errors::expression(selector::expand(input.into())).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn imp(input: TokenStream) -> TokenStream {
    errors::expression(imp::expand(input.into())).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn fingerprint(input: TokenStream) -> TokenStream {
    errors::expression(fingerprint::expand(input.into())).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn own_types(input: TokenStream) -> TokenStream {
    errors::expression(own_types::expand(input.into())).into()
}
