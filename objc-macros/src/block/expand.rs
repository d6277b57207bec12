//! Emitting a class's own block, and the registration that every block has.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Ident, Visibility, parse_quote};

use super::Block;
use super::glue::{self, Piece};
use super::method::{Hook, Member, Message};
use super::tables::Tables;
use crate::paths::{Core, local, located};
use crate::{attrs, lints};

/// A message that the block declares.
pub(super) struct Declared<'a> {
    pub(super) message: &'a Message,
    /// The address of its body, or null.
    code: TokenStream,
    /// Where its `Declaration` is.
    place: TokenStream,
}

impl Block {
    pub(super) fn messages(&self) -> impl Iterator<Item = &Message> {
        self.members.iter().filter_map(|member| match member {
            Member::Message(message) => Some(&**message),
            _ => None,
        })
    }

    /// The block's messages, mentions aside, and their declarations. `home` is the type or
    /// qualified trait that has the bodies.
    pub(super) fn declare(&self, core: &Core, home: &TokenStream) -> (Vec<Declared<'_>>, Tables) {
        let mut tables = Tables::default();
        let declared = self.messages().filter(|message| !message.is_mention()).map(|message| {
            let body = message.body_name();
            let code = match message.function.body {
                Some(_) => quote!(#home::#body as *const ()),
                None => quote!(::core::ptr::null()),
            };
            let proven = self.proven_code(core, home, message);
            let vis = self.visibility(message);
            let declaration = message.declaration(core, &vis, proven.as_ref().unwrap_or(&code));
            Declared { message, code, place: tables.add(message, declaration) }
        });
        (declared.collect(), tables)
    }

    /// An adopted method is as public as its protocol, like one in the `impl` of any trait.
    pub(super) fn visibility(&self, message: &Message) -> Visibility {
        match &message.function.vis {
            Visibility::Inherited if self.protocol.is_some() => parse_quote!(pub),
            written => written.clone(),
        }
    }

    pub(super) fn typed_method(&self, message: &Message, owner: &TokenStream) -> Piece {
        let mut piece = message.typed_method(owner);
        if self.protocol.is_some() {
            piece.scope.extend(quote!(#[allow(private_interfaces, unreachable_pub)]));
            if !attrs::has_docs(&message.function.attrs) {
                piece.outer_attrs.extend(quote!(#[doc = "A method of an adopted protocol."]));
            }
        }
        piece
    }

    /// The statics, the checks and the call that hands them to start-up. `category` is an
    /// `Option<&Category>`.
    pub(super) fn registration(
        &self,
        core: &Core,
        home: &TokenStream,
        tables: &Tables,
        category: &TokenStream,
    ) -> TokenStream {
        let (private, class) = (core.private(), &self.class);
        let (statics, methods) = (tables.statics(core), tables.slices());
        let hooks = self.members.iter().filter_map(|member| self.hook(core, home, member));
        let receiver_checks = glue::receiver_checks(core, self.messages());
        let abilities = glue::abilities(core, self.messages());
        let (protocol, adoption) = self.adoption(core);
        let source = attrs::source(core, class.span());
        quote! {
            #statics
            #adoption
            #receiver_checks
            const __BLOCK: #private::BlockParts = #private::BlockParts {
                class: <#class as #core::ObjcClass>::DESCRIPTOR,
                category: #category,
                protocol: #protocol,
                methods: #methods,
                hooks: &[#(#hooks),*],
                abilities: #abilities,
                source: #source,
            };
            #private::inventory::submit!(#private::Registration::Block(unsafe { #private::Block::new(__BLOCK) }));
        }
    }

    /// The lint levels for the block's glue.
    pub(super) fn glue_lints(&self) -> TokenStream {
        let silenced = lints::silenced(self.members.iter().map(Member::attrs).chain([&self.attrs]));
        quote!(#[allow(deprecated, non_local_definitions, private_interfaces)] #silenced)
    }

    /// Where another attribute may have changed the body's signature since we read it: its address,
    /// which the compiler confirms first.
    fn proven_code(
        &self,
        core: &Core,
        home: &TokenStream,
        message: &Message,
    ) -> Option<TokenStream> {
        let attrs = [self.attrs.clone(), message.function.foreign_attrs()].concat();
        (message.function.body.is_some() && attrs::may_rewrite(&attrs)).then(|| {
            let body = checked(&message.body_type(core, &self.class), home, &message.body_name());
            quote!(#body as *const ())
        })
    }

    fn hook(&self, core: &Core, home: &TokenStream, member: &Member) -> Option<TokenStream> {
        let Member::Hook(hook, function) = member else { return None };
        let (private, class, name) = (core.private(), &self.class, &function.sig.ident);
        let of_class = if function.sig.inputs.is_empty() {
            quote!(|_| #home::#name())
        } else {
            checked(&quote!(fn(#core::Class)), home, name)
        };
        let of_instance = quote!(#private::InstanceHook::new::<#class>(#home::#name));
        let value = match hook {
            Hook::Load => quote!(Load(#of_class)),
            Hook::Initialize => quote!(Initialize(#of_class)),
            Hook::Init => quote!(Init(#of_instance)),
            Hook::Dealloc => quote!(Dealloc(#of_instance)),
        };
        let (cfgs, source) = (attrs::cfgs(&function.attrs), attrs::source(core, name.span()));
        Some(quote!(#cfgs (#private::Hook::#value, #source)))
    }
}

/// The function `name` as a pointer of the type `ty`. If it has another, the error is at its name.
fn checked(ty: &TokenStream, home: &TokenStream, name: &Ident) -> TokenStream {
    let pointer = local("pointer");
    let statement = located(quote!(let #pointer: #ty = #home::#name;), name.span());
    quote!(({ #statement #pointer }))
}

impl Declared<'_> {
    /// The entry and, for a class method, its witness.
    pub(super) fn entries(&self, core: &Core) -> impl Iterator<Item = Piece> + use<> {
        let (private, Self { code, place, .. }) = (core.private(), self);
        let declared = if self.message.is_class_method() {
            quote!(declared_for_class)
        } else {
            quote!(declared)
        };
        let entry = self.message.entry(core, |receiver| {
            quote!(#private::Entry::#declared(&raw const *#receiver as _, &#place, #code))
        });
        [entry].into_iter().chain(self.message.witness(core))
    }
}

/// `#[objc_methods]`: everything becomes an inherent item of the class.
pub(super) fn own(core: &Core, block: &Block) -> TokenStream {
    let Block { attrs, class, .. } = block;
    let home = quote!(<#class>);
    let items = block.members.iter().map(|member| match member {
        Member::Message(message) if message.is_mention() => TokenStream::new(),
        Member::Message(message) => {
            let typed = block.typed_method(message, &quote!(Self)).whole(block.visibility(message));
            let body = message.body().map(|body| body.whole(Visibility::Inherited));
            quote!(#typed #body)
        }
        Member::Hook(_, function) => {
            let spared = lints::spared(&function.vis);
            quote!(#spared #function)
        }
        Member::Plain(function) => quote!(#function),
        Member::Broken(function) => function.excused().into_token_stream(),
        Member::Constant(constant) => quote!(#constant),
    });
    let (declared, tables) = block.declare(core, &home);
    let hidden = (declared.iter())
        .flat_map(|it| it.entries(core).chain(it.message.keyword_marker(core)))
        .map(|piece| piece.whole(quote!(pub)));
    let superclass = quote!(<#class as #core::Subclass>::Super);
    let overrides = (block.messages().filter(|message| message.markers.overrides.is_some()))
        .map(|message| message.declared_in(core, &superclass, "Inherited", &[]));
    let adopts = block.protocol.iter().map(
        |protocol| quote!(impl #protocol for #class { fn __adopt_with_objc_methods(&self) {} }),
    );
    let registration =
        block.registration(core, &home, &tables, &quote!(::core::option::Option::None));
    let glue_lints = block.glue_lints();
    quote! {
        #(#attrs)*
        impl #class { #(#items)* }

        #(#adopts)*

        #glue_lints
        const _: () = {
            #[doc(hidden)]
            impl #class { #(#hidden)* }
            #(#overrides)*
            #registration
        };
    }
}
