//! An outline as text that reads much like the declarations themselves.

use std::fmt::{self, Display, Formatter};

use super::{ComponentOutline, FieldOutline, Heading, Outline};

impl Display for Outline {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for component in &self.components {
            write_component(out, component)?;
        }
        for message in &self.messages {
            let fields: Vec<String> = message.fields.iter().map(FieldOutline::to_string).collect();
            write_heading(out, "message", &message.heading)?;
            writeln!(out, "({})", fields.join(", "))?;
        }
        for prefab in &self.prefabs {
            write_heading(out, "prefab", &prefab.heading)?;
            writeln!(out, " {{ {} }}", prefab.components.join(", "))?;
        }
        Ok(())
    }
}

fn write_component(out: &mut Formatter<'_>, component: &ComponentOutline) -> fmt::Result {
    write_heading(out, "component", &component.heading)?;
    match &component.base {
        Some(base) => writeln!(out, " : {base}")?,
        None => writeln!(out)?,
    }
    for field in &component.fields {
        let limits = [("min", &field.min), ("max", &field.max), ("step", &field.step)];
        let limits = limits.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value.as_ref()?)));
        let arguments: Vec<String> =
            limits.chain(field.label.iter().map(|label| format!("label: {label:?}"))).collect();
        write_doc(out, "    ", &field.doc)?;
        match arguments.join(", ").as_str() {
            "" => writeln!(out, "    @export {field}")?,
            arguments => writeln!(out, "    @export({arguments}) {field}")?,
        }
    }
    component.shared.iter().try_for_each(|field| writeln!(out, "    shared {field}"))?;
    component.requires.iter().try_for_each(|sibling| writeln!(out, "    require {sibling}"))
}

fn write_heading(out: &mut Formatter<'_>, keyword: &str, heading: &Heading) -> fmt::Result {
    write_doc(out, "", &heading.doc)?;
    write!(out, "{keyword} {}.{}", heading.module, heading.name)
}

fn write_doc(out: &mut Formatter<'_>, indent: &str, doc: &str) -> fmt::Result {
    doc.lines().try_for_each(|line| writeln!(out, "{indent}{}", format!("/// {line}").trim_end()))
}

impl Display for FieldOutline {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.name, self.ty)?;
        self.default.iter().try_for_each(|default| write!(out, " = {default}"))
    }
}
