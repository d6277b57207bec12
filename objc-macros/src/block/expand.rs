//! Emitting a class's own block, and the registration that every block has.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Visibility, parse_quote};

use super::method::{Hook, Member, Message};
use super::piece::Piece;
use super::tables::{Tables, Written};
use super::{Block, glue, overriding};
use crate::paths::{Core, generated, imported, local, located};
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

    /// The class, by the alias that [`preamble`](Self::preamble) gives it. Its tokens are read once,
    /// so that all the glue speaks of one type.
    pub(super) fn class_alias(&self) -> TokenStream {
        Ident::new("__Class", generated(self.class.span())).into_token_stream()
    }

    /// The names that the glue relies on.
    pub(super) fn preamble(&self, core: &Core) -> TokenStream {
        let (import, class) = (core.import(), &self.class);
        quote!(#import type __Class = #class;)
    }

    /// The block's messages, mentions aside, and their declarations. `home` is the type or qualified
    /// trait that has the bodies, and `typed_home` gives the one that has a typed method, if any.
    pub(super) fn declare(
        &self,
        home: &TokenStream,
        typed_home: impl Fn(&Message) -> Option<TokenStream>,
    ) -> (Vec<Declared<'_>>, Tables) {
        let mut tables = Tables::new(self.class_alias());
        let block_may_rewrite = attrs::may_rewrite(&self.attrs);
        let is_declared = |message: &&Message| !message.is_mention() && !message.is_wrapper();
        let declared = self.messages().filter(is_declared).map(|message| {
            let name = &message.function.sig.ident;
            let (code, written) = if message.function.body.is_some() {
                let (home, body) = (located(home, name.span()), message.body_name());
                let path = quote!(#home::#body);
                let may_rewrite =
                    block_may_rewrite || attrs::may_rewrite(&message.function.foreign_attrs());
                (quote!(#path as _), Written::Body { path, may_rewrite })
            } else {
                let typed =
                    typed_home(message).map(|home| Written::TypedMethod(quote!(#home::#name)));
                (quote!(::core::ptr::null()), typed.unwrap_or(Written::Nowhere))
            };
            let place = tables.add(message, &self.visibility(message), &written);
            Declared { message, code, place }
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

    pub(super) fn typed_method(
        &self,
        core: &Core,
        message: &Message,
        owner: &TokenStream,
    ) -> Piece {
        let mut piece = message.typed_method(core, owner);
        if self.protocol.is_some() {
            piece.attrs.scope.push(quote!(#[allow(private_interfaces, unreachable_pub)]));
            if !attrs::has_docs(&message.function.attrs) {
                piece.attrs.for_callers.push(quote!(#[doc = "A method of an adopted protocol."]));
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
        let (private, class) = (imported(), self.class_alias());
        let (statics, methods) = (tables.statics(), tables.slices());
        let hooks = self.members.iter().filter_map(|member| self.hook(core, home, member));
        let type_ops = glue::type_ops(core, self.messages());
        let (protocol, adoption) = self.adoption(core);
        let source = attrs::source(core, self.class.span());
        quote! {
            #statics
            #adoption
            const __BLOCK: #private::BlockParts = #private::BlockParts {
                class: <#class as #core::ObjcClass>::DESCRIPTOR,
                category: #category,
                protocol: #protocol,
                methods: #methods,
                hooks: &[#(#hooks),*],
                type_ops: #type_ops,
                source: #source,
            };
            #private::inventory::submit!(#private::Registration::Block(unsafe { #private::Block::new(__BLOCK) }));
        }
    }

    /// The lint levels for the block's glue.
    pub(super) fn glue_lints(&self) -> TokenStream {
        let silenced = lints::silenced(self.members.iter().map(Member::attrs).chain([&self.attrs]));
        quote!(#[allow(deprecated, non_local_definitions, private_interfaces, unreachable_code)] #silenced)
    }

    /// A hook that borrows its receiver is called by a closure, which is its own [proof](super::proof).
    fn hook(&self, core: &Core, home: &TokenStream, member: &Member) -> Option<TokenStream> {
        let (hook, function) = match member {
            Member::Hook(hook, function) => (hook, function),
            Member::Message(message) if message.is_wrapper() => {
                return Some(message.wrapper_hook(core, &self.class_alias(), home));
            }
            _ => return None,
        };
        let (private, class, name) = (imported(), self.class_alias(), &function.sig.ident);
        let (home, receiver) =
            (located(home, name.span()), located(local("receiver"), name.span()));
        let of_class = if function.sig.inputs.is_empty() {
            quote!(|_| #home::#name())
        } else {
            quote_spanned!(generated(name.span())=> { let __hook: fn(#core::Class) = #home::#name; __hook })
        };
        let of_instance =
            quote!(#private::InstanceHook::new::<#class>(|#receiver| #home::#name(#receiver)));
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

impl Declared<'_> {
    /// The finder and, for a class method, its witness. `private` is the path of the hidden module.
    pub(super) fn finders(
        &self,
        core: &Core,
        private: &TokenStream,
    ) -> impl Iterator<Item = Piece> + use<> {
        let Self { message, code, place } = self;
        let declared =
            if message.is_class_method() { quote!(declared_for_class) } else { quote!(declared) };
        let finder = message.finder(core, private, |receiver| {
            quote!(unsafe { #private::TypedMessage::#declared(&raw const *#receiver as _, &#place, #code) })
        });
        [finder].into_iter().chain(message.class_witness(private))
    }
}

/// `#[objc_methods]`: everything becomes an inherent item of the class.
pub(super) fn own(core: &Core, block: &Block) -> TokenStream {
    let Block { attrs, class, .. } = block;
    let (private, home) = (imported(), block.class_alias());
    let owner = quote!(Self);
    let items = block.members.iter().map(|member| match member {
        Member::Message(message) if message.is_mention() => TokenStream::new(),
        Member::Message(message) => {
            let typed = block.typed_method(core, message, &owner).whole(block.visibility(message));
            let body = message.body(core).map(|body| body.whole(Visibility::Inherited));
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
    let (declared, tables) = block.declare(&home, |_| Some(home.clone()));
    let hidden = declared.iter().flat_map(|it| {
        let markers = [it.message.keyword_marker(&private), it.message.arity_marker(&private)];
        it.finders(core, &private).chain(markers.into_iter().flatten())
    });
    let public = quote!(pub);
    let hidden = hidden.map(|piece| piece.whole(&public));
    let superclass = quote!(<#home as #core::Subclass>::Super);
    let overrides = (block.messages().filter(|message| message.markers.overrides.is_some()))
        .map(|message| message.declared_in(&superclass, "Inherited", &[]));
    // A root class has no `Super`, and yet it dereferences.
    let inherited = quote!(<#home as ::core::ops::Deref>::Target);
    let same_labels = overriding::same_labels(declared.iter().map(|it| it.message), &inherited);
    let adopts = block.protocol.iter().map(
        |protocol| quote!(impl #protocol for #class { fn __adopt_with_objc_methods(&self) {} }),
    );
    let registration =
        block.registration(core, &home, &tables, &quote!(::core::option::Option::None));
    let (glue_lints, preamble) = (block.glue_lints(), block.preamble(core));
    quote! {
        #(#attrs)*
        impl #class { #(#items)* }

        #(#adopts)*

        #glue_lints
        const _: () = {
            #preamble
            #[doc(hidden)]
            impl #home { #(#hidden)* }
            #(#overrides)*
            #same_labels
            #registration
        };
    }
}
