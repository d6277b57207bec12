//! Emitting a class: its traits, its descriptor, and the constants that check their promises.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ItemStruct;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::Class;
use crate::paths::{Core, generated};
use crate::tokens::without_self;
use crate::{attrs, lints};

impl Class<'_> {
    pub(super) fn expand(&self, core: &Core) -> TokenStream {
        let (Self { item, superclass, .. }, name, private) =
            (self, &self.item.ident, core.private());
        let (descriptor, layout) = (self.descriptor(core), self.layout_check(core));
        let silenced = lints::silenced(item.fields.iter().map(|it| &it.attrs).chain([&item.attrs]));
        quote! {
            #[repr(C)]
            #item

            #[allow(deprecated)] #silenced
            const _: () = {
                #descriptor
                #layout
                // `__layout` checks each field, and so spares every use of the class an error, and
                // the compiler a walk through every class that the fields lead to. `for<..>` lets a
                // bound be false, as it is for a local class.
                unsafe impl ::core::marker::Send for #name where for<'__a> #superclass: ::core::marker::Send {}
                unsafe impl ::core::marker::Sync for #name where for<'__a> #superclass: ::core::marker::Sync {}
                unsafe impl #core::ObjcClass for #name {
                    type Threading = <#superclass as #core::ObjcClass>::Threading;
                    const DESCRIPTOR: &'static #private::ClassDescriptor = &__CLASS;
                }
                unsafe impl #core::Subclass for #name {
                    type Super = #superclass;
                }
                #[doc(hidden)]
                unsafe impl #core::KindOf<#name> for #name {}
                #[doc(hidden)]
                unsafe impl<__T: ?::core::marker::Sized> #core::KindOf<__T> for #name where #superclass: #core::KindOf<__T> {}
                impl ::core::ops::Deref for #name {
                    type Target = #superclass;
                    #[inline(always)]
                    fn deref(&self) -> &#superclass {
                        &self.base
                    }
                }
                #private::inventory::submit!(#private::Registration::Class(&__CLASS));
            };
        }
    }

    /// Each field after `base` under each condition that it may have: `cfg`s, field, type.
    fn conditional_fields(&self) -> impl Iterator<Item = (TokenStream, &syn::Field, TokenStream)> {
        self.fields.iter().flat_map(move |&field| {
            let variants = attrs::variants(field.attrs.clone(), &[]).unwrap_or_default();
            variants.into_iter().map(move |attrs| {
                (attrs::cfgs(&attrs), field, without_self(&field.ty, &self.item.ident))
            })
        })
    }

    fn descriptor(&self, core: &Core) -> TokenStream {
        let (Self { item, after, .. }, name, private) = (self, &self.item.ident, core.private());
        let about = attrs::about(core, name, &item.vis, &item.attrs);
        let suffix = format!("::{}", name.unraw());
        let fields = self.conditional_fields().filter_map(|(cfgs, field, ty)| {
            let ident = field.ident.as_ref()?;
            let about = attrs::about(core, ident, &field.vis, &field.attrs);
            Some(quote!(#cfgs #core::Field::new::<#ty>(#about, ::core::mem::offset_of!(#name, #ident))))
        });
        quote! {
            static __CLASS: #private::ClassDescriptor = {
                use #private::Fallback as _;
                let __parts = #private::ClassParts {
                    about: #about,
                    path: ::core::concat!(::core::module_path!(), #suffix),
                    superclass: ::core::option::Option::Some(#private::superclass::<#name>()),
                    after: &[#(<#after as #core::ObjcClass>::DESCRIPTOR),*],
                    fields: const { &[#(#fields),*] },
                    has_drop: <#private::Probe<#name>>::HAS_DROP,
                    constructor: <#private::Probe<#name>>::CONSTRUCTOR,
                    hooks: [<#private::Probe<#name>>::RESOLVE, <#private::Probe<#name>>::FORWARD],
                };
                unsafe { #private::ClassDescriptor::new::<#name>(__parts) }
            };
        }
    }

    /// Another attribute may change the struct after this one has seen it, so the compiler confirms
    /// that it has exactly these fields, with these types, and `base` at the start.
    fn layout_check(&self, core: &Core) -> TokenStream {
        let (name, superclass, private) = (&self.item.ident, self.superclass, core.private());
        let (mut patterns, mut checks) = (Vec::new(), Vec::new());
        for (index, (cfgs, field, ty)) in self.conditional_fields().enumerate() {
            let (ident, binding) = (&field.ident, format_ident!("__field_{index}"));
            patterns.push(quote!(#cfgs #ident: #binding));
            checks.push(quote_spanned!(generated(field.ty.span())=> #cfgs __check::<__Threading, #ty>(&raw const *#binding);));
        }
        quote! {
            const _: () = {
                use #private::check_field as __check;
                type __Threading = <#name as #core::ObjcClass>::Threading;
                ::core::assert!(::core::mem::offset_of!(#name, base) == 0, "`base` must be at the start of the class");
                fn __layout(#name { base: __base, #(#patterns),* }: &#name) {
                    let _: *const #superclass = &raw const *__base;
                    #(#checks)*
                }
            };
        }
    }
}

/// Lets the rest of the crate treat a struct that has errors as a class, and so report only its own.
pub(super) fn stub(core: &Core, item: &ItemStruct) -> TokenStream {
    let (name, private) = (&item.ident, core.private());
    let (parameters, arguments, clause) = item.generics.split_for_impl();
    let base = item.fields.iter().find(|field| super::is_base(field) && field.attrs.is_empty());
    let superclass = base.map_or(quote!(#core::Object), |base| base.ty.to_token_stream());
    let predicates = clause.into_iter().flat_map(|clause| &clause.predicates);
    let header = quote! {
        for #name #arguments where #(#predicates,)* for<'__a> Self: 'static
    };
    quote! {
        unsafe impl #parameters #core::ObjcClass #header {
            type Threading = #private::Shared;
            const DESCRIPTOR: &'static #private::ClassDescriptor = <#core::Object as #core::ObjcClass>::DESCRIPTOR;
        }
        unsafe impl #parameters #core::Subclass #header {
            type Super = #superclass;
        }
        unsafe impl #parameters #core::KindOf<#core::Object> #header {}
        impl #parameters ::core::ops::Deref #header {
            type Target = #superclass;
            fn deref(&self) -> &#superclass {
                ::core::unreachable!()
            }
        }
    }
}
