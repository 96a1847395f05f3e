//! `#[derive(Value)]`, which the `gambol` crate exports and documents.
//!
//! This crate is a part of `gambol`, and has no stable API of its own.

#![forbid(unsafe_code)]

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DataEnum, DeriveInput, Error, Expr, ExprLit, Fields, Ident, Lit, LitStr, Meta, Result};

/// Lets a struct or an enum cross into scripts and back, by copy. Its doc comments go into the host's declarations.
///
/// | Attribute | On | Means |
/// |---|---|---|
/// | `#[gambol(message)]` | a struct | it is declared as a `message` |
/// | `#[gambol(name = "Other")]` | the type, a field or a variant | scripts know it by this name |
#[proc_macro_derive(Value, attributes(gambol))]
pub fn derive_value(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    syn::parse(input).and_then(|input| value(&input)).unwrap_or_else(Error::into_compile_error).into()
}

/// The three parts of an implementation.
struct Parts {
    kind: TokenStream,
    read: TokenStream,
    write: TokenStream,
}

fn value(input: &DeriveInput) -> Result<TokenStream> {
    let ty = &input.ident;
    if !input.generics.params.is_empty() {
        return Err(Error::new_spanned(&input.generics, "a type that crosses into scripts cannot be generic"));
    }
    let is_struct = matches!(input.data, Data::Struct(_));
    let Heading { name, doc, is_message } = Heading::of(Some(ty), &input.attrs, is_struct)?;
    let Parts { kind, read, write } = match &input.data {
        Data::Struct(data) => struct_parts(&data.fields, is_message)?,
        Data::Enum(data) if !data.variants.is_empty() => enum_parts(data)?,
        _ => return Err(Error::new_spanned(ty, "only a struct, or an enum with a variant, can cross into scripts")),
    };
    Ok(quote! {
        #[automatically_derived]
        #[allow(unused_mut, unused_variables)]
        impl ::gambol::Value for #ty {
            fn shape() -> ::gambol::value::Shape {
                ::gambol::value::Shape::Declared(|| ::gambol::internal::Declaration { name: #name, doc: #doc, kind: #kind })
            }

            #[inline]
            fn read(from: ::gambol::value::Source<'_>) -> ::core::result::Result<Self, ::gambol::Error> {
                #read
            }

            #[inline]
            fn write(&self, to: ::gambol::value::Sink<'_>) -> ::core::result::Result<(), ::gambol::Error> {
                #write
            }
        }
    })
}

fn struct_parts(fields: &Fields, is_message: bool) -> Result<Parts> {
    let Record { members, pattern, take, put } = Record::of(fields)?;
    let kind = if is_message { quote!(Message) } else { quote!(Struct) };
    Ok(Parts {
        kind: quote!(::gambol::internal::DeclarationKind::#kind(#members)),
        read: quote! {
            let mut fields = from.fields()?;
            ::core::result::Result::Ok(Self #take)
        },
        write: quote! {
            let (Self #pattern, mut fields) = (self, to.fields()?);
            #put
        },
    })
}

fn enum_parts(data: &DataEnum) -> Result<Parts> {
    let (mut variants, mut reads, mut writes) = (Vec::new(), Vec::new(), Vec::new());
    for (position, variant) in data.variants.iter().enumerate() {
        let (ident, Heading { name, doc, .. }) =
            (&variant.ident, Heading::of(Some(&variant.ident), &variant.attrs, false)?);
        let Record { members, pattern, take, put } = Record::of(&variant.fields)?;
        variants.push(quote!(::gambol::internal::Variant { name: #name, doc: #doc, fields: #members }));
        reads.push(quote!(#position => ::core::result::Result::Ok(Self::#ident #take)));
        writes.push(quote!(Self::#ident #pattern => to.variant(#position, |mut fields| { #put })));
    }
    Ok(Parts {
        kind: quote!(::gambol::internal::DeclarationKind::Enum(::std::vec![#(#variants),*])),
        read: quote! {
            from.variant(|position, mut fields| match position {
                #(#reads,)*
                _ => ::core::result::Result::Err(::gambol::Error::mismatch("the host's enum has no such variant")),
            })
        },
        write: quote!(match self { #(#writes,)* }),
    })
}

/// The code for the fields of a struct or a variant. Braces with `0: ..` serve a tuple too.
struct Record {
    /// Their descriptions.
    members: TokenStream,
    /// Binds each of them.
    pattern: TokenStream,
    /// Takes each from `fields`.
    take: TokenStream,
    /// Puts each binding into `fields`.
    put: TokenStream,
}

impl Record {
    fn of(fields: &Fields) -> Result<Self> {
        let describe = |field: &syn::Field| {
            let (ty, Heading { name, doc, .. }) = (&field.ty, Heading::of(field.ident.as_ref(), &field.attrs, false)?);
            Ok(quote!(::gambol::internal::Member { name: #name, doc: #doc, shape: <#ty as ::gambol::Value>::shape() }))
        };
        let members = fields.iter().map(describe).collect::<Result<Vec<_>>>()?;
        let names: Vec<_> = fields.members().collect();
        let bindings: Vec<_> = (0..names.len()).map(|position| format_ident!("field_{position}")).collect();
        Ok(Self {
            members: quote!(::std::vec![#(#members),*]),
            pattern: quote!({ #(#names: #bindings),* }),
            take: quote!({ #(#names: fields.take()?),* }),
            put: quote!(#(fields.put(#bindings)?;)* ::core::result::Result::Ok(())),
        })
    }
}

/// What the attributes of a type, a field or a variant say.
struct Heading {
    name: String,
    doc: String,
    is_message: bool,
}

impl Heading {
    fn of(ident: Option<&Ident>, attributes: &[Attribute], may_be_message: bool) -> Result<Self> {
        let name = ident.map(|ident| ident.unraw().to_string()).unwrap_or_default();
        let lines: Vec<_> = attributes.iter().filter_map(doc_line).collect();
        let mut heading = Self { name, doc: lines.join("\n"), is_message: false };
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("gambol")) {
            attribute.parse_nested_meta(|option| {
                if option.path.is_ident("name") {
                    heading.name = option.value()?.parse::<LitStr>()?.value();
                } else if option.path.is_ident("message") && may_be_message {
                    heading.is_message = true;
                } else {
                    return Err(option.error("expected `name = \"..\"`, or `message` on a struct"));
                }
                Ok(())
            })?;
        }
        Ok(heading)
    }
}

fn doc_line(attribute: &Attribute) -> Option<String> {
    let Meta::NameValue(pair) = &attribute.meta else { return None };
    let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = &pair.value else { return None };
    let text = text.value();
    pair.path.is_ident("doc").then(|| text.strip_prefix(' ').unwrap_or(&text).to_owned())
}
