//! `#[objc_protocol]`: a trait whose methods all send messages.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Generics, Ident, Path, Token, TypeParamBound, Visibility, parse_quote};

use crate::block::glue;
use crate::block::method::{self, Member, Message, Setting};
use crate::block::syntax::{Function, Item, parse_items};
use crate::block::tables::{Tables, Written};
use crate::errors::{Errors, error_at};
use crate::paths::{Core, local};
use crate::{attrs, lints};

struct Syntax {
    attrs: Vec<Attribute>,
    vis: Visibility,
    name: Ident,
    generics: Generics,
    bounds: Punctuated<TypeParamBound, Token![+]>,
    items: Vec<Item>,
}

impl Parse for Syntax {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (mut attrs, vis) = (input.call(Attribute::parse_outer)?, input.parse()?);
        if input.parse::<Option<Token![trait]>>()?.is_none() {
            return Err(error_at(
                input,
                "`#[objc_protocol]` goes on a trait; a class adopts one with `#[objc_methods] impl Protocol for Class`",
            ));
        }
        let (name, mut generics): (_, Generics) = (input.parse()?, input.parse()?);
        let has_bounds =
            input.parse::<Option<Token![:]>>()?.is_some() && !input.peek(syn::token::Brace);
        let bounds = if has_bounds {
            Punctuated::parse_separated_nonempty(input)?
        } else {
            Punctuated::new()
        };
        generics.where_clause = input.parse()?;
        let items = parse_items(input, &mut attrs)?;
        Ok(Self { attrs, vis, name, generics, bounds, items })
    }
}

struct Protocol {
    attrs: Vec<Attribute>,
    vis: Visibility,
    name: Ident,
    includes: Vec<Path>,
    messages: Vec<Message>,
    /// The methods whose mistakes have been reported.
    broken: Vec<Function>,
}

pub(crate) fn expand(core: &Core, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    if !arguments.is_empty() {
        errors.at(
            arguments,
            "`#[objc_protocol]` takes no argument but `crate = path`; name included protocols as supertraits",
        );
    }
    let syntax = errors.ok(syn::parse2::<Syntax>(item.clone()));
    let expansion = syntax.map_or(item, |syntax| Protocol::check(syntax, &mut errors).emit(core));
    quote!(#errors #expansion)
}

fn is_auto_trait(path: &Path) -> bool {
    path.segments.last().is_some_and(|last| last.ident == "Send" || last.ident == "Sync")
}

fn entry_maker_name(message: &Message) -> Ident {
    message.selector.hidden(if message.is_class_method() { "class_finder" } else { "finder" })
}

/// The function that makes a message's `TypedMessage` from the declaration at `place`. It stands outside the
/// trait, where no attribute of the user's can change its types.
fn entry_maker(core: &Core, message: &Message, place: &TokenStream) -> TokenStream {
    let (private, object) = (core.private(), local("object"));
    let (cfgs, name, generics) = (message.cfgs(), entry_maker_name(message), message.generics());
    let (own, ty) = (&message.shape.receiver, message.typed_message_type(private));
    let lifetime = if message.is_class_method() { quote!('static) } else { quote!(#own) };
    quote! {
        #cfgs
        #[inline]
        fn #name #generics(#object: &#lifetime #core::Object) -> #ty {
            unsafe { #private::TypedMessage::required(#object, &#place) }
        }
    }
}

impl Protocol {
    fn check(
        Syntax { attrs, vis, name, generics, bounds, items }: Syntax,
        errors: &mut Errors,
    ) -> Self {
        if !generics.params.is_empty() || generics.where_clause.is_some() {
            let clause = &generics.where_clause;
            errors.at(
                quote!(#generics #clause),
                "a protocol cannot be generic; use concrete types or `Value`",
            );
        }
        let includes = bounds.into_iter().filter_map(|bound| match bound {
            // Every class is `Send + Sync + 'static` anyway.
            TypeParamBound::Trait(bound) if !is_auto_trait(&bound.path) => Some(bound.path),
            _ => None,
        });
        let setting = Setting {
            class: quote!(dyn #name),
            is_category: false,
            is_adoption: false,
            is_protocol: true,
        };
        let (mut messages, mut broken) = (Vec::new(), Vec::new());
        for member in method::members(items, &setting, errors) {
            match member {
                Member::Message(message) => messages.push(*message),
                Member::Broken(function) => broken.push(function.excused()),
                _ => {}
            }
        }
        Self { attrs, vis, name, includes: includes.collect(), messages, broken }
    }

    fn emit(&self, core: &Core) -> TokenStream {
        let (Self { attrs, vis, name, includes, .. }, private) = (self, core.private());
        let (mut methods, mut class_methods) = (TokenStream::new(), TokenStream::new());
        for message in &self.messages {
            let maker = entry_maker_name(message);
            let finder = message.finder(
                core,
                private,
                |receiver| quote!(<dyn #name>::#maker(#private::Adopter::__object(#receiver))),
            );
            let finder = finder.undocumented().whole(Visibility::Inherited);
            if let Some(witness) = message.class_witness(private) {
                methods.extend(witness.undocumented().whole(Visibility::Inherited));
                class_methods
                    .extend([message.typed_method(core, &quote!(Self)).whole(vis), finder]);
            } else {
                let typed = message.typed_method(core, &quote!(<Self as #name>));
                methods.extend([typed.whole(Visibility::Inherited), finder]);
            }
        }
        for mut function in self.broken.iter().cloned() {
            // Whatever is wrong with it, the trait must stay usable as `dyn`.
            let clause = function.sig.generics.make_where_clause();
            clause.predicates.push(parse_quote!(Self: ::core::marker::Sized));
            (function.vis, function.sig.constness) = (Visibility::Inherited, None);
            methods.extend(quote!(#function));
        }
        let levels = lints::levels(attrs);
        let class_methods = (!class_methods.is_empty())
            .then(|| quote!(#[allow(deprecated)] #levels impl dyn #name { #class_methods }));
        let silenced =
            lints::silenced(self.messages.iter().map(|it| &it.function.attrs).chain([attrs]));
        let (descriptor, handles) = (self.descriptor(core), self.handles(core));
        quote! {
            #(#attrs)*
            #vis trait #name: #private::Adopter #(+ #includes)* {
                #methods

                #[doc(hidden)]
                fn __adopt_with_objc_methods(&self);
            }

            #class_methods

            #[allow(deprecated, unreachable_code)] #silenced
            const _: () = {
                #descriptor
                #handles
            };
        }
    }

    fn descriptor(&self, core: &Core) -> TokenStream {
        let (Self { name, includes, messages, .. }, private) = (self, core.private());
        let public = parse_quote!(pub);
        let mut tables = Tables::new(quote!((dyn #name + 'static)));
        let declare = |message: &Message| {
            let function = &message.function.sig.ident;
            let typed = if message.is_class_method() {
                quote!(<dyn #name>::#function)
            } else {
                quote!(<dyn #name as #name>::#function)
            };
            tables.add(message, &public, &Written::TypedMethod(typed))
        };
        let places: Vec<_> = messages.iter().map(declare).collect();
        let (import, statics) = (core.import(), tables.statics());
        let makers = messages.iter().zip(&places).map(|(it, place)| entry_maker(core, it, place));
        let includes = includes.iter().map(|path| quote_spanned!(path.span()=> dyn #path));
        let cfgs = messages.iter().map(Message::cfgs);
        let required = messages.iter().filter(|it| it.markers.optional.is_none()).map(|message| {
            let (cfgs, selector, function) =
                (message.cfgs(), message.sided_name(), &message.function.sig.ident);
            let complaint = format!(
                "the protocol `{name}` requires the method `{function}` (`{selector}`); define it \
                 here, or repeat its signature with `;` if the class has it already"
            );
            quote!(#cfgs (#selector, #complaint))
        });
        let about = attrs::about(core, name, &self.vis, &self.attrs);
        let type_ops = glue::type_ops(core, messages.iter());
        quote! {
            #import
            #statics
            #[doc(hidden)]
            impl dyn #name { #(#makers)* }
            static __PROTOCOL: #private::ProtocolDescriptor = #private::ProtocolDescriptor::new::<dyn #name>(
                #about,
                &[#(#core::Protocol::of::<#includes>()),*],
                const { &[#(#cfgs &#places),*] },
                #type_ops,
            );
            impl #core::ProtocolType for dyn #name {
                const PROTOCOL: #core::Protocol = __PROTOCOL.protocol();
                const REQUIRED: &[(&::core::primitive::str, &::core::primitive::str)] = &[#(#required),*];
            }
            #private::inventory::submit!(#private::Registration::Protocol(__PROTOCOL.protocol()));
        }
    }

    /// What makes `Id<dyn Protocol>` work. Its methods only send, so any object can be viewed so.
    fn handles(&self, core: &Core) -> TokenStream {
        let (name, private, object) = (&self.name, core.private(), local("object"));
        quote! {
            #[doc(hidden)]
            impl #name for #private::Conformer {
                fn __adopt_with_objc_methods(&self) {}
            }
            unsafe impl #core::ObjectType for dyn #name {
                type Handles = #private::Shared;
                #[inline(always)]
                fn as_object(&self) -> &#core::Object {
                    #private::Adopter::__object(self)
                }
                fn accepts(#object: &#core::Object) -> ::core::primitive::bool {
                    __PROTOCOL.protocol().admits(#object)
                }
                #[inline(always)]
                unsafe fn view<'a>(#object: *const #core::Object) -> &'a Self {
                    #private::Conformer::new(unsafe { &*#object })
                }
            }
            impl ::core::ops::Deref for dyn #name {
                type Target = #core::Object;
                #[inline(always)]
                fn deref(&self) -> &#core::Object {
                    #private::Adopter::__object(self)
                }
            }
            unsafe impl #core::KindOf<#core::Object> for dyn #name {}
            #[doc(hidden)]
            unsafe impl<__T: #name + ?::core::marker::Sized> #core::Includes<__T> for dyn #name {}
        }
    }
}
