//! Reads a crate from its files, and lists the items that can bear on a type's layout.
//!
//! A file that is missing or does not parse is passed over: the compiler reports it, unless a `cfg`
//! leaves it out.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, mem};

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, Ident, ImplItem, Lit, LitStr, Meta, TraitItem, UseTree, Visibility};

pub(super) struct Item {
    pub(super) name: String,
    /// The crate, and the modules and functions around the item.
    pub(super) scope: Vec<String>,
    /// Its own `#[cfg]`s, and those of its scope.
    pub(super) cfgs: Vec<Attribute>,
    pub(super) tokens: TokenStream,
    pub(super) role: Role,
}

pub(super) enum Role {
    /// `members` names its fields and variants, where those are known.
    Type { members: Option<Vec<String>> },
    /// It has a layout of its own, the table of its methods, only if it is used as `dyn`.
    Trait,
    /// A private `use`.
    Import,
    /// An alias, a constant, a macro or a public `use`.
    Other,
}

impl Item {
    pub(super) fn is_visible_to(&self, user: &Self) -> bool {
        !matches!(self.role, Role::Import) || user.scope.starts_with(&self.scope)
    }
}

#[derive(Default)]
pub(super) struct Items {
    all: Vec<Item>,
    by_name: HashMap<String, Vec<usize>>,
    /// The last name of each path after a `dyn`.
    used_as_dyn: HashSet<String>,
    files: Vec<PathBuf>,
    position: Position,
}

/// Where in the crate the reader is.
#[derive(Clone, Default)]
struct Position {
    scope: Vec<String>,
    cfgs: Vec<Attribute>,
    /// The files being read, outermost first.
    open_files: Vec<PathBuf>,
    /// Where `mod name;` looks.
    module_directory: PathBuf,
    /// What a `#[path]` is relative to.
    path_directory: PathBuf,
}

impl Items {
    pub(super) fn read_crate(&mut self, root: &Path, name: &str) {
        self.position = Position { scope: vec![name.into()], ..Position::default() };
        self.read_file(root, parent(root));
    }

    #[cfg(test)]
    pub(super) fn read_text(&mut self, text: &str, file: &Path, name: &str) {
        self.position.scope = vec![name.into()];
        self.position.open_files = vec![file.into()];
        self.visit_file_mut(&mut syn::parse_file(text).unwrap());
    }

    pub(super) fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The items that have a layout.
    pub(super) fn types(&self) -> impl Iterator<Item = &Item> {
        self.all.iter().filter(|item| match item.role {
            Role::Type { .. } => true,
            Role::Trait => self.used_as_dyn.contains(&item.name),
            Role::Import | Role::Other => false,
        })
    }

    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = &Item> {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.all[index])
    }

    fn add(&mut self, name: &Ident, tokens: impl ToTokens, role: Role) {
        self.by_name.entry(name.to_string()).or_default().push(self.all.len());
        self.all.push(Item {
            name: name.to_string(),
            scope: self.position.scope.clone(),
            cfgs: self.position.cfgs.clone(),
            tokens: tokens.into_token_stream(),
            role,
        });
    }

    /// Runs `read` under the `cfg`s among `attributes`, and then returns to this position.
    fn under(&mut self, attributes: &[Attribute], read: impl FnOnce(&mut Self)) {
        let outer = self.position.clone();
        for cfg in attributes.iter().filter(|attribute| attribute.path().is_ident("cfg")) {
            self.position.cfgs.push(Attribute { style: syn::AttrStyle::Outer, ..cfg.clone() });
        }
        read(self);
        self.position = outer;
    }

    fn read_file(&mut self, path: &Path, module_directory: PathBuf) {
        let Ok(identity) = path.canonicalize() else { return };
        if self.position.open_files.contains(&identity) {
            return;
        }
        let Ok(text) = fs::read_to_string(path) else { return };
        let Ok(mut file) = syn::parse_file(&text) else { return };
        self.files.push(path.into());
        self.under(&mem::take(&mut file.attrs), |this| {
            this.position.open_files.push(identity);
            this.position.module_directory = module_directory;
            this.position.path_directory = parent(path);
            this.visit_file_mut(&mut file);
        });
    }

    fn read_module(&mut self, module: &mut syn::ItemMod) {
        let name = module.ident.unraw().to_string();
        let stated = stated_path(&module.attrs).map(|it| self.position.path_directory.join(it));
        let directory = self.position.module_directory.join(&name);
        self.position.scope.push(name);
        match (&module.content, stated) {
            (Some(_), stated) => {
                self.position.module_directory = stated.unwrap_or(directory);
                self.position.path_directory = self.position.module_directory.clone();
                visit_mut::visit_item_mod_mut(self, module);
            }
            (None, Some(file)) => self.read_file(&file, parent(&file)),
            (None, None) => {
                self.read_file(&directory.with_extension("rs"), directory.clone());
                self.read_file(&directory.join("mod.rs"), directory);
            }
        }
    }

    fn read_import(&mut self, tree: &UseTree, prefix: &TokenStream, visibility: &Visibility) {
        let is_private = matches!(visibility, Visibility::Inherited);
        let role = if is_private { Role::Import } else { Role::Other };
        match tree {
            UseTree::Path(syn::UsePath { ident, tree, .. }) => {
                self.read_import(tree, &quote!(#prefix #ident::), visibility);
            }
            UseTree::Group(group) => {
                group.items.iter().for_each(|tree| self.read_import(tree, prefix, visibility));
            }
            UseTree::Name(leaf) => self.add(&leaf.ident, quote!(use #prefix #leaf), role),
            UseTree::Rename(leaf) => self.add(&leaf.rename, quote!(use #prefix #leaf), role),
            UseTree::Glob(_) => {}
        }
    }

    /// A macro cannot be expanded here, so a type that one makes is defined by the whole call.
    fn read_macro_call(&mut self, call: &syn::Macro) {
        let Some(name) = call.path.segments.last().map(|it| it.ident.to_string()) else { return };
        if name == "include"
            && let Ok(file) = call.parse_body::<LitStr>()
            && let Some(current) = self.position.open_files.last()
        {
            let file = parent(current).join(file.value());
            return self.read_file(&file, parent(&file));
        }

        // Many macros take items, and pass them on.
        let mut declared = Vec::new();
        match call.parse_body::<syn::File>() {
            Ok(mut items) => self.visit_file_mut(&mut items),
            Err(_) => declared = after_type_keywords(call.tokens.clone()),
        }
        for definition in self.named(&name) {
            declared.extend(after_type_keywords(definition.tokens.clone()));
        }
        let first_argument = call.tokens.clone().into_iter().find_map(|token| match token {
            TokenTree::Ident(word) if syn::parse2::<Ident>(word.to_token_stream()).is_ok() => {
                Some(word)
            }
            _ => None,
        });
        for name in declared {
            // In a macro's definition the name is often a parameter, and usually the first.
            if let Some(name) = name.as_ref().or(first_argument.as_ref()) {
                self.add(name, call, Role::Type { members: None });
            }
        }
    }
}

impl VisitMut for Items {
    fn visit_item_mut(&mut self, item: &mut syn::Item) {
        use syn::Item::{Const, Enum, Fn, Impl, Macro, Mod, Struct, Trait, Type, Union, Use};
        let of_type = |members| Role::Type { members: Some(members) };

        // Attributes come first in any item's tokens.
        let attributes = syn::parse::Parser::parse2(leading_attributes, item.to_token_stream());
        self.under(&attributes.unwrap_or_default(), |this| {
            match &mut *item {
                Mod(module) => return this.read_module(module),
                Use(import) => this.read_import(&import.tree, &quote!(), &import.vis),
                Struct(it) => this.add(&it.ident, &it, of_type(field_names(&it.fields))),
                Union(it) => this.add(&it.ident, &it, of_type(field_names(&it.fields.named))),
                Enum(it) => this.add(&it.ident, &it, of_type(variant_names(it))),
                // A protocol's methods are found by selector, and not in a table.
                Trait(it) if !is_protocol(it) => this.add(&it.ident, signatures(it), Role::Trait),
                Type(it) => this.add(&it.ident, &it, Role::Other),
                Const(it) => this.add(&it.ident, &it, Role::Other),
                Macro(it) if let Some(name) = &it.ident => this.add(name, &it.mac, Role::Other),
                Macro(it) => this.read_macro_call(&it.mac),
                Impl(it) => this.position.scope.push(it.self_ty.to_token_stream().to_string()),
                Fn(it) => {
                    if it.sig.constness.is_some() {
                        this.add(&it.sig.ident, &it, Role::Other);
                    }
                    this.position.scope.push(it.sig.ident.to_string());
                }
                _ => {}
            }
            visit_mut::visit_item_mut(this, item);
        });
    }

    fn visit_impl_item_mut(&mut self, item: &mut ImplItem) {
        let attributes = syn::parse::Parser::parse2(leading_attributes, item.to_token_stream());
        self.under(&attributes.unwrap_or_default(), |this| {
            match &*item {
                ImplItem::Type(it) => this.add(&it.ident, it, Role::Other),
                ImplItem::Const(it) => this.add(&it.ident, it, Role::Other),
                ImplItem::Fn(it) => {
                    if it.sig.constness.is_some() {
                        this.add(&it.sig.ident, it, Role::Other);
                    }
                    this.position.scope.push(it.sig.ident.to_string());
                }
                _ => {}
            }
            visit_mut::visit_impl_item_mut(this, item);
        });
    }

    fn visit_type_trait_object_mut(&mut self, object: &mut syn::TypeTraitObject) {
        for bound in &object.bounds {
            if let syn::TypeParamBound::Trait(bound) = bound {
                self.used_as_dyn.extend(bound.path.segments.last().map(|it| it.ident.to_string()));
            }
        }
        visit_mut::visit_type_trait_object_mut(self, object);
    }
}

fn leading_attributes(input: syn::parse::ParseStream<'_>) -> syn::Result<Vec<Attribute>> {
    let attributes = input.call(Attribute::parse_outer)?;
    input.parse::<TokenStream>()?;
    Ok(attributes)
}

fn parent(file: &Path) -> PathBuf {
    file.parent().unwrap_or(file).to_owned()
}

fn stated_path(attributes: &[Attribute]) -> Option<String> {
    attributes.iter().find_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair)
            if pair.path.is_ident("path")
                && let Expr::Lit(syn::ExprLit { lit: Lit::Str(path), .. }) = &pair.value =>
        {
            Some(path.value())
        }
        _ => None,
    })
}

fn field_names<'a>(fields: impl IntoIterator<Item = &'a syn::Field>) -> Vec<String> {
    let name = |field: &syn::Field| field.ident.as_ref().map(|name| name.unraw().to_string());
    fields.into_iter().map(|field| name(field).unwrap_or_default()).collect()
}

fn variant_names(item: &syn::ItemEnum) -> Vec<String> {
    let name = |it: &syn::Variant| format!("{}{:?}", it.ident.unraw(), field_names(&it.fields));
    item.variants.iter().map(name).collect()
}

fn is_protocol(item: &syn::ItemTrait) -> bool {
    let mut names = item.attrs.iter().filter_map(|attribute| attribute.path().segments.last());
    names.any(|name| name.ident == "objc_protocol")
}

/// The trait without the bodies of its methods.
fn signatures(item: &syn::ItemTrait) -> syn::ItemTrait {
    let mut item = item.clone();
    for member in &mut item.items {
        if let TraitItem::Fn(method) = member {
            method.default = None;
        }
    }
    item
}

/// The name after each `struct`, `enum` and `union`; `None` where it is a macro's parameter.
fn after_type_keywords(tokens: TokenStream) -> Vec<Option<Ident>> {
    let mut names = Vec::new();
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Group(group) => names.extend(after_type_keywords(group.stream())),
            TokenTree::Ident(word) if word == "struct" || word == "enum" || word == "union" => {
                match tokens.next() {
                    Some(TokenTree::Ident(name)) => names.push(Some(name)),
                    Some(TokenTree::Punct(dollar)) if dollar.as_char() == '$' => names.push(None),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    names
}
