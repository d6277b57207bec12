//! What views draw on.

use std::fmt::Display;

use xml::common::is_xml10_char;
use xml::writer::{EmitterConfig, EventWriter, XmlEvent};

pub type Drawn = xml::writer::Result<()>;
type Attributes<'a> = &'a [(&'a str, &'a dyn Display)];

/// An SVG document that is being written. Any text is safe to put in it.
pub struct Svg(EventWriter<Vec<u8>>);

impl Svg {
    /// The document that `draw` makes.
    pub fn document(draw: impl FnOnce(&mut Self) -> Drawn) -> xml::writer::Result<String> {
        let config = EmitterConfig::new().write_document_declaration(false).perform_indent(true);
        let mut svg = Self(config.create_writer(Vec::new()));
        draw(&mut svg)?;
        Ok(String::from_utf8(svg.0.into_inner()).expect("the writer emits UTF-8") + "\n")
    }

    /// An element, with whatever `contents` draws inside it.
    pub fn element(
        &mut self,
        name: &str,
        attributes: Attributes<'_>,
        contents: impl FnOnce(&mut Self) -> Drawn,
    ) -> Drawn {
        let values: Vec<_> =
            attributes.iter().map(|(_, value)| legal(&value.to_string())).collect();
        let mut start = XmlEvent::start_element(name).default_ns("http://www.w3.org/2000/svg");
        for (&(name, _), value) in attributes.iter().zip(&values) {
            start = start.attr(name, value);
        }
        self.0.write(start)?;
        contents(self)?;
        self.0.write(XmlEvent::end_element())
    }

    /// An element with nothing inside it.
    pub fn shape(&mut self, name: &str, attributes: Attributes<'_>) -> Drawn {
        self.element(name, attributes, |_| Ok(()))
    }

    pub fn text(&mut self, text: &str) -> Drawn {
        self.0.write(XmlEvent::characters(&legal(text)))
    }
}

/// XML has no way to write most control characters, not even escaped.
fn legal(text: &str) -> String {
    text.replace(|c| !is_xml10_char(c), "\u{fffd}")
}
