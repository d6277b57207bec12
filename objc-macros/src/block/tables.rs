//! The statics that hold a block's or a protocol's declarations, each with its [proof].
//!
//! Each item costs compile time, so messages share one array, and those with the same types share a
//! signature. Only a message with `cfg`s needs an array of its own, since a macro cannot count the
//! elements that a condition leaves.

use std::collections::{BTreeSet, HashMap};

use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Ident, Visibility};

use super::method::Message;
use super::proof;
use crate::attrs;
use crate::paths::{generated, imported, local};

pub(crate) struct Tables {
    /// The type of `Self`.
    class: TokenStream,
    tables: Vec<Table>,
}

/// The function that has a message's signature as the user wrote it.
pub(crate) enum Written {
    /// The body, at this path. Another attribute `may_rewrite` it after we have read it.
    Body { path: TokenStream, may_rewrite: bool },
    /// The typed method of a message with no body, at this path.
    TypedMethod(TokenStream),
    /// Neither exists.
    Nowhere,
}

struct Table {
    name: Ident,
    cfgs: TokenStream,
    /// The signatures by their spelling.
    shared: HashMap<String, Signature>,
    signature_count: usize,
    /// The statements that define and prove the signatures.
    statements: Vec<TokenStream>,
    /// The names that the proofs take for primitives.
    primitives: BTreeSet<String>,
    declarations: Vec<TokenStream>,
}

/// The names that a table has for one signature.
#[derive(Clone)]
struct Signature {
    /// The variable that holds the `&Signature`.
    value: Ident,
    /// The alias of the type of a pointer to a body.
    pointer: Ident,
}

impl Tables {
    pub(crate) fn new(class: TokenStream) -> Self {
        Self { class, tables: Vec::new() }
    }

    /// Adds the declaration of `message`, and returns its place.
    pub(crate) fn add(
        &mut self,
        message: &Message,
        vis: &Visibility,
        written: &Written,
    ) -> TokenStream {
        let cfgs = message.cfgs();
        let shared = self.tables.iter().position(|table| cfgs.is_empty() && table.cfgs.is_empty());
        let at = shared.unwrap_or_else(|| {
            self.tables.push(Table::new(format_ident!("__METHODS_{}", self.tables.len()), cfgs));
            self.tables.len() - 1
        });
        let table = &mut self.tables[at];
        let signature = table.signature(message, &self.class, written);
        let index = Literal::usize_unsuffixed(table.declarations.len());
        table.declarations.push(declaration(message, vis, &signature, written));
        let name = &table.name;
        quote!(#name[#index])
    }

    pub(crate) fn statics(&self) -> TokenStream {
        self.tables.iter().map(Table::emit).collect()
    }

    /// Every table, as a `&[&[Declaration]]`.
    pub(super) fn slices(&self) -> TokenStream {
        let slices = self.tables.iter().map(|Table { name, cfgs, .. }| quote!(#cfgs &#name));
        quote!(&[#(#slices),*])
    }
}

impl Table {
    fn new(name: Ident, cfgs: TokenStream) -> Self {
        Self {
            name,
            cfgs,
            shared: HashMap::new(),
            signature_count: 0,
            statements: Vec::new(),
            primitives: BTreeSet::new(),
            declarations: Vec::new(),
        }
    }

    /// The signature of `message`. Only a proof of the types as we read them can be shared.
    fn signature(
        &mut self,
        message: &Message,
        class: &TokenStream,
        written: &Written,
    ) -> Signature {
        let is_as_read = matches!(written, Written::Body { may_rewrite: false, .. });
        let spelling = message.spelling().filter(|_| is_as_read);
        if let Some(known) = spelling.as_ref().and_then(|spelling| self.shared.get(spelling)) {
            return known.clone();
        }

        let value = local(&format!("signature_{}", self.signature_count));
        let pointer = format_ident!("__Pointer{}", self.signature_count);
        self.signature_count += 1;
        let (pointer_type, signature) =
            (message.pointer_type(class), message.shape.signature(&imported()));
        self.statements
            .push(quote!(type #pointer = #pointer_type; let #value = unsafe { #signature };));

        let primitives = message.primitives();
        self.statements.extend(message.class_check());
        match written {
            Written::Body { may_rewrite: false, .. } | Written::TypedMethod(_)
                if primitives.is_some() => {}
            Written::Body { path, .. } | Written::TypedMethod(path) => {
                self.statements.push(message.direct_call(class, &pointer, path));
            }
            Written::Nowhere => {}
        }
        self.primitives.extend(primitives.into_iter().flatten());

        let signature = Signature { value, pointer };
        self.shared.extend(spelling.map(|spelling| (spelling, signature.clone())));
        signature
    }

    fn emit(&self) -> TokenStream {
        let Self { name, cfgs, statements, declarations, .. } = self;
        let (private, module, count) = (imported(), local("module"), declarations.len());
        let primitives = proof::hide_no_lifetime(self.primitives.iter());
        quote! {
            #cfgs
            static #name: [#private::Declaration; #count] = {
                let #module = ::core::module_path!();
                #primitives
                #(#statements)*
                unsafe { [#(#declarations),*] }
            };
        }
    }
}

/// The `Declaration`, as an expression that needs an `unsafe` block.
fn declaration(
    message: &Message,
    vis: &Visibility,
    signature: &Signature,
    written: &Written,
) -> TokenStream {
    let (Signature { value, pointer }, function) = (signature, &message.function);
    let (private, module, at) = (imported(), local("module"), function.sig.ident.span());
    let code = match written {
        Written::Body { path, .. } => {
            let body = local("body");
            quote_spanned!(generated(at)=> { let #body: #pointer = #path; #body as _ })
        }
        Written::TypedMethod(_) | Written::Nowhere => quote!(::core::ptr::null()),
    };
    let (selector, name) = (&message.selector, function.sig.ident.unraw().to_string());
    let (vis, doc) = (attrs::visibility(vis), attrs::first_doc_line(&function.attrs));
    let parameter =
        |name: &Option<Ident>| name.as_ref().map_or("_".into(), |it| it.unraw().to_string());
    let (parameters, flags) = (message.names.iter().map(parameter), flags(message));
    let arguments = quote! {
        #value, #code, #selector, #name, #private::#vis, #doc, &[#(#parameters),*], #module,
        0 #(| #private::Declaration::#flags)*
    };
    // The call has the span of the method's name, which is the location that it records.
    quote_spanned!(at=> __declare(#arguments))
}

fn flags(message: &Message) -> Vec<Ident> {
    let markers = &message.markers;
    let flags = [
        ("CLASS_METHOD", message.is_class_method()),
        ("PROPERTY", markers.property.is_some()),
        ("CUSTOM_SELECTOR", markers.selector.is_some()),
        ("OPTIONAL", markers.optional.is_some()),
        ("SENDS_TO_SUPER", message.is_class_method() && message.sends_to_super()),
        ("OVERRIDES", markers.overrides.is_some()),
    ];
    let set = flags.into_iter().filter(|&(_, is_set)| is_set);
    set.map(|(name, _)| Ident::new(name, Span::call_site())).collect()
}
