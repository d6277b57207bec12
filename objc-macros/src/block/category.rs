//! `#[objc_category]`: a class that may be foreign gets its methods through two traits.
//!
//! The one with the category's name has the visible methods and the entries. A private one has the
//! bodies, the hooks and the private methods. A function with the category's name identifies it in
//! `after = ...`, so that one `use` brings both.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, ImplItemConst, Path, Token, Visibility, parse_quote};

use super::Block;
use super::expand::Declared;
use super::glue::Piece;
use super::method::Member;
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
    fn add(&mut self, piece: &Piece) {
        self.declarations.extend(piece.declaration());
        self.definitions.extend(piece.definition());
    }

    fn add_constant(&mut self, ImplItemConst { attrs, ident, ty, expr, .. }: &ImplItemConst) {
        let cfgs = attrs::cfgs(attrs);
        self.declarations.extend(quote!(#(#attrs)* const #ident: #ty;));
        self.definitions.extend(quote!(#cfgs const #ident: #ty = #expr;));
    }
}

impl Category {
    /// Sorts the block's items into the visible trait and the private one.
    fn traits(
        &self,
        core: &Core,
        block: &Block,
        declared: &[Declared<'_>],
        home: &TokenStream,
    ) -> [Trait; 2] {
        let name = &self.name;
        let mut traits = [Trait::default(), Trait::default()];
        let side = |vis: &Visibility| usize::from(matches!(vis, Visibility::Inherited));
        for member in &block.members {
            match member {
                Member::Hook(_, function) => traits[1].add(&Piece::of(function)),
                Member::Plain(function) => traits[side(&function.vis)].add(&Piece::of(function)),
                Member::Broken(function) => {
                    traits[side(&function.vis)].add(&Piece::of(&function.excused()));
                }
                Member::Constant(constant) => traits[side(&constant.vis)].add_constant(constant),
                Member::Message(message) => {
                    message.body().iter().for_each(|body| traits[1].add(body))
                }
            }
        }
        for declared in declared {
            let message = declared.message;
            // What redefines a method adds no second typed method or entry.
            if message.markers.overrides.is_none() {
                let typed = block.typed_method(message, &quote!(<Self as #name>));
                traits[side(&block.visibility(message))].add(&typed);
                declared.entries(core).for_each(|entry| traits[0].add(&entry));
            } else if message.is_class_method() {
                // Those two are what checks a class method's receiver and result, so it gets a
                // hidden pair that is never called.
                let mut typed = message.typed_method(home);
                (typed.sig.ident, typed.outer_attrs) = (message.selector.hidden("check"), quote!());
                traits[1].add(&typed);
                traits[1].add(
                    &message.entry(core, |class| quote!(let _ = #class; ::core::unreachable!())),
                );
            }
        }
        traits
    }

    pub(super) fn expand(&self, core: &Core, block: &Block) -> TokenStream {
        let (Self { vis, name, after }, class) = (self, &block.class);
        let hidden = format_ident!("__{}Private", name.unraw(), span = generated(name.span()));
        let home = quote!(<#class as #hidden>);
        let (declared, tables) = block.declare(core, &home);
        let [visible, private] = self.traits(core, block, &declared, &home);
        let (
            Trait { declarations, definitions },
            Trait { declarations: private_declarations, definitions: private_definitions },
        ) = (visible, private);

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
        let overrides = (block.messages().filter(|message| message.markers.overrides.is_some()))
            .map(|message| message.declared_in(core, &quote!(#class), "Inherited", after));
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
                #(#others)*
                impl #name for #class { #definitions }
                #(#overrides)*
                #registration
            };
        }
    }
}
