//! `#[objc_category]`: a class that may be foreign gets its methods through two traits.
//!
//! The one with the category's name has the visible methods and the finders. A private one has the
//! bodies, the hooks and the private methods. A function with the category's name identifies it in
//! `after = ...`, so that one `use` brings both.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, ImplItemConst, Path, Signature, Token, Visibility, parse_quote};

use super::Block;
use super::expand::Declared;
use super::method::{Member, Message};
use super::piece::{Piece, with_plain_names};
use super::syntax::Function;
use crate::attrs::{self, FOR_CALLERS};
use crate::errors::{Errors, error_at};
use crate::lints::{self, Part};
use crate::paths::{Core, generated};

pub(super) struct Category {
    vis: Visibility,
    name: Ident,
    after: Vec<Path>,
}

impl Category {
    /// Reads the attribute's arguments. After a mistake it goes on with what it has.
    pub(super) fn new(arguments: TokenStream, errors: &mut Errors) -> Self {
        let name = Ident::new("__Unnamed", Span::call_site());
        let mut category = Self { vis: Visibility::Inherited, name, after: Vec::new() };
        errors.ok((|input: ParseStream<'_>| category.read(input)).parse2(arguments));
        category
    }

    fn read(&mut self, input: ParseStream<'_>) -> syn::Result<()> {
        self.vis = match input.parse()? {
            Visibility::Inherited => parse_quote!(pub),
            written => written,
        };
        if !input.peek(Ident) || input.peek2(Token![=]) {
            return Err(error_at(
                input,
                "a category needs a name, which is also the trait to import: `#[objc_category(Name)]`",
            ));
        }
        self.name = input.parse()?;
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
        self.after = attrs::parse_after(input)?;
        Ok(())
    }
}

/// The items of one trait and of its `impl`.
#[derive(Default)]
struct Trait {
    declarations: TokenStream,
    definitions: TokenStream,
}

impl Trait {
    /// Adds a function that we wrote.
    fn add(&mut self, piece: &Piece) {
        self.declarations.extend(piece.declaration(&piece.sig));
        self.definitions.extend(piece.definition());
    }

    /// Adds a function that the user wrote, whose parameters may be patterns.
    fn add_written(&mut self, piece: &Piece, sig: &Signature) {
        let (declared, _) = with_plain_names(sig);
        self.declarations.extend(piece.declaration(&declared.into_token_stream()));
        self.definitions.extend(piece.definition());
    }

    fn add_function(&mut self, function: &Function) {
        self.add_written(&Piece::of(function), &function.sig);
    }

    fn add_constant(&mut self, ImplItemConst { attrs, ident, ty, expr, .. }: &ImplItemConst) {
        let cfgs = attrs::cfgs(attrs);
        self.declarations.extend(quote!(#(#attrs)* const #ident: #ty;));
        self.definitions.extend(quote!(#cfgs const #ident: #ty = #expr;));
    }
}

/// A category's two traits.
#[derive(Default)]
struct Traits {
    visible: Trait,
    private: Trait,
}

impl Traits {
    /// The trait for an item with the visibility `vis`.
    fn with(&mut self, vis: &Visibility) -> &mut Trait {
        if is_private(vis) { &mut self.private } else { &mut self.visible }
    }
}

fn is_private(vis: &Visibility) -> bool {
    matches!(vis, Visibility::Inherited)
}

impl Category {
    /// Sorts the block's items into the visible trait and the private one.
    fn traits(&self, core: &Core, block: &Block, declared: &[Declared<'_>]) -> Traits {
        let name = &self.name;
        let mut traits = Traits::default();
        for member in &block.members {
            match member {
                Member::Hook(_, function) => traits.private.add_function(function),
                Member::Plain(function) => traits.with(&function.vis).add_function(function),
                Member::Broken(function) => {
                    traits.with(&function.vis).add_function(&function.excused())
                }
                Member::Constant(constant) => traits.with(&constant.vis).add_constant(constant),
                Member::Message(message) => {
                    if let Some(body) = message.body(core) {
                        traits.private.add_written(&body, &message.body_signature());
                    }
                }
            }
        }
        // What redefines a method adds no second typed method or finder.
        for declared in declared.iter().filter(|it| it.message.markers.overrides.is_none()) {
            let typed = block.typed_method(core, declared.message, &quote!(<Self as #name>));
            traits.with(&block.visibility(declared.message)).add(&typed);
            for finder in declared.finders(core, core.private()) {
                traits.visible.add(&finder.undocumented());
            }
        }
        traits
    }

    pub(super) fn expand(&self, core: &Core, block: &Block) -> TokenStream {
        let (Self { vis, name, after }, class) = (self, &block.class);
        let hidden = format_ident!("__{}Private", name.unraw(), span = generated(name.span()));
        let alias = block.class_alias();
        let home = quote!(<#alias as #hidden>);
        let typed_home = |message: &Message| {
            let owner = if is_private(&block.visibility(message)) { &hidden } else { name };
            message.markers.overrides.is_none().then(|| quote!(<#alias as #owner>))
        };
        let (declared, tables) = block.declare(&home, typed_home);
        let Traits { visible, private } = self.traits(core, block, &declared);
        let Trait { declarations, definitions } = visible;
        let Trait { declarations: private_declarations, definitions: private_definitions } =
            private;

        let docs = attrs::only(&block.attrs, FOR_CALLERS);
        let others = attrs::except(&block.attrs, &[FOR_CALLERS, lints::LEVELS].concat());
        let (levels, glue_lints) = (lints::levels(&block.attrs), block.glue_lints());
        // A lint of the interface could come from either trait, so expecting one merely allows it.
        let of_bodies = lints::expected(&block.attrs, Part::Body);
        let default_doc = (!attrs::has_docs(&block.attrs)).then(|| {
            let text =
                format!("A category on `{}`. Import it to call its methods.", quote!(#class));
            quote!(#[doc = #text])
        });
        let about = attrs::about(core, name, vis, &block.attrs);
        let overrides = block.messages().filter_map(|message| {
            let complaint = if message.is_wrapper() { "Wrapped" } else { "Inherited" };
            let marker = message.markers.overrides.or(message.markers.wraps);
            marker.map(|_| message.declared_in(&alias, complaint, after))
        });
        let preamble = block.preamble(core);
        let registration = block.registration(
            core,
            &home,
            &tables,
            &quote!(::core::option::Option::Some(#name())),
        );
        let identity = Ident::new_raw(&name.unraw().to_string(), generated(name.span()));
        quote! {
            #(#docs)* #default_doc
            #[allow(dead_code, private_interfaces, unreachable_pub)] #levels
            #vis trait #name: ::core::marker::Sized { #declarations }

            #[doc(hidden)]
            #vis const fn #identity() -> &'static #core::Category {
                static __CATEGORY: #core::Category = #core::Category::new(#about, ::core::module_path!(), &[#(#after),*]);
                &__CATEGORY
            }

            #[allow(dead_code)] #levels
            trait #hidden: ::core::marker::Sized { #private_declarations }

            #levels #of_bodies #(#others)*
            impl #hidden for #class { #private_definitions }

            #glue_lints
            const _: () = {
                #preamble
                #(#others)*
                impl #name for #alias { #definitions }
                #(#overrides)*
                #registration
            };
        }
    }
}
