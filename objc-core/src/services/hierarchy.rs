//! The class hierarchy, as a tree and as a graph.

use std::fmt::{self, Write};

use crate::Class;

/// Classes and their subclasses, as they were when this was made. Prints as a tree.
///
/// ```standalone_crate
/// use objc_core::Hierarchy;
/// use objc_core::prelude::*;
///
/// #[objc_class]
/// struct Animal { base: Object }
/// #[objc_class]
/// struct Dog { base: Animal }
///
/// let tree = "Object\n├─ Animal\n│  └─ Dog\n└─ LocalObject\nProxy\n";
/// assert_eq!(Hierarchy::all().to_string(), tree);
/// ```
#[derive(Clone, Debug)]
pub struct Hierarchy(Vec<Node>);

/// One line of the tree.
#[derive(Clone, Debug)]
struct Node {
    class: Class,
    depth: usize,
    is_last_child: bool,
}

impl Hierarchy {
    /// Every class.
    ///
    /// # Panics
    /// If [start-up](crate::load()) found errors.
    #[track_caller]
    pub fn all() -> Self {
        let roots = Class::all().into_iter().filter(|class| class.superclass().is_none());
        Self(roots.flat_map(|root| Self::of(root).0).collect())
    }

    /// `top` and everything below it.
    pub fn of(top: Class) -> Self {
        let (mut nodes, mut pending) =
            (Vec::new(), vec![Node { class: top, depth: 0, is_last_child: true }]);
        while let Some(node) = pending.pop() {
            let children = node.class.subclasses().into_iter().rev().enumerate();
            pending.extend(children.map(|(at, class)| Node {
                class,
                depth: node.depth + 1,
                is_last_child: at == 0,
            }));
            nodes.push(node);
        }
        Self(nodes)
    }

    /// The classes, each before its subclasses.
    pub fn classes(&self) -> impl Iterator<Item = Class> {
        self.0.iter().map(|node| node.class)
    }

    /// The hierarchy in Graphviz's DOT language, with an edge from each class to its superclass.
    pub fn to_graphviz(&self) -> String {
        let mut text = String::from("digraph classes {\n  rankdir=BT;\n  node [shape=box];\n");
        // Nodes are numbered, because names need not be unique.
        let mut line_of_descent = Vec::new();
        for (number, node) in self.0.iter().enumerate() {
            let label =
                node.class.name().replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
            let _ = writeln!(text, "  n{number} [label=\"{label}\"];");
            line_of_descent.truncate(node.depth);
            if let Some(parent) = line_of_descent.last() {
                let _ = writeln!(text, "  n{number} -> n{parent};");
            }
            line_of_descent.push(number);
        }
        text + "}\n"
    }
}

impl fmt::Display for Hierarchy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut margin: Vec<&str> = Vec::new();
        for node in &self.0 {
            margin.truncate(node.depth);
            let (branch, below) = match (node.depth, node.is_last_child) {
                (0, _) => ("", ""),
                (_, true) => ("└─ ", "   "),
                (_, false) => ("├─ ", "│  "),
            };
            writeln!(f, "{}{branch}{}", margin.concat(), node.class)?;
            margin.push(below);
        }
        Ok(())
    }
}
