//! What editors are told about a program.

use gambol::internal::Outline;
use gambol::{CompileOptions, Package};
use serde_json::json;

const SOURCE: &str = r#"
enum Team { Red, Blue }
struct Loot { let gold: int; let rare: bool }

/// Something was hit.
message Damage(amount: int, by: Team?)

component Body { }

/// Hit points.
component Health {
    /// The most it can have.
    @export(min: 1, max: 99, step: 1, label: "Maximum") var max = 30
    @export var tint = color(0.1, 0.5, 1)
    @export var team = Team.Blue
    @export var loot = Loot(5, true)
    @export var title: string? = none
    @export var names = List<string>()
    shared var hp: float = 2.5
    var hidden = 0
    require body: Body
}

component BossHealth : Health { override var max = 90 }

prefab Grunt { Body(); Health() }
"#;

fn outline() -> Outline {
    Outline::of(&Package::from_sources([("units.gam", SOURCE)]).compile(CompileOptions::default()).unwrap().bundle)
}

#[test]
fn exported_fields_come_with_types_defaults_ranges_and_docs() {
    let outline = serde_json::to_value(outline()).unwrap();
    let health = json!({
        "module": "units", "name": "Health", "doc": "Hit points.", "base": null,
        "fields": [
            { "name": "max", "type": "int", "default": 30, "min": 1, "max": 99, "step": 1, "label": "Maximum", "doc": "The most it can have." },
            { "name": "tint", "type": "color", "default": [0.1, 0.5, 1.0, 1.0], "doc": "" },
            { "name": "team", "type": "Team", "default": "Blue", "doc": "" },
            { "name": "loot", "type": "Loot", "default": { "gold": 5, "rare": true }, "doc": "" },
            { "name": "title", "type": "string?", "default": null, "doc": "" },
            { "name": "names", "type": "List<string>", "doc": "" },
        ],
        "shared": [{ "name": "hp", "type": "float", "default": 2.5, "doc": "" }],
        "requires": ["Body"],
    });
    assert_eq!(outline["components"][2], health);
    assert_eq!(outline["components"][1]["base"], "Health");
    assert_eq!(outline["components"][1]["fields"][0]["default"], 90);
}

#[test]
fn the_listing_holds_even_what_nothing_uses() {
    let listing = outline().to_string();
    for line in [
        "component units.BossHealth : Health",
        "    @export(min: 1, max: 99, step: 1, label: \"Maximum\") max: int = 30",
        "message units.Damage(amount: int, by: Team?)",
        "prefab units.Grunt { Body, Health }",
    ] {
        assert!(listing.lines().any(|written| written == line), "`{line}` is not in\n{listing}");
    }
}
