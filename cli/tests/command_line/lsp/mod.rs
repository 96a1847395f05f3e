//! `gambol lsp`, as an editor meets it. What the answers say is tested with the compiler's queries.

mod client;

use std::fs;

use serde_json::{Value, json};

use self::client::{Client, at, range, uri};
use crate::Project;

const MAIN: &str = "import util\nfn main() { util.greet(name: \"Ada\") }\n";
const UTIL: &str = "/// Says hello.\nfn greet(name: string) { print(name) }\n";

impl Project {
    fn serve(&self, has_workspace: bool) -> Client {
        let mut command = self.command("lsp --stdio");
        Client::start(command.env("XDG_CACHE_HOME", self.path(".cache")), has_workspace.then(|| self.0.path()))
    }

    fn uri(&self, name: &str) -> String {
        uri(&self.path(name))
    }
}

impl Client {
    /// Waits until the file `name` has a diagnostic with `word` in it, and gives that. Without a word, until it has none.
    #[track_caller]
    fn diagnostic(&mut self, name: &str, word: Option<&str>) -> Value {
        let mut message = self.receive(|message| {
            let found = &message["params"]["diagnostics"];
            message["params"]["uri"].as_str().is_some_and(|uri| uri.ends_with(name))
                && word.map_or(*found == json!([]), |word| found.to_string().contains(word))
        });
        message["params"]["diagnostics"].get_mut(0).map(Value::take).unwrap_or_default()
    }
}

#[test]
fn each_request_is_answered() {
    let project = Project::with_main(MAIN).with("util.gam", UTIL);
    let (mut client, main) = (project.serve(true), project.uri("main.gam"));
    client.open(&main, MAIN);
    client.diagnostic("main.gam", None);
    let mut place = at(&main, 1, 17);
    (place["context"], place["newName"], place["query"]) =
        (json!({ "includeDeclaration": true }), json!("hail"), json!("grt"));
    place["range"] = range(1, 0, 99);
    for (method, expected) in [
        ("hover", "Says hello."),
        ("definition", "util.gam"),
        ("references", "util.gam"),
        ("documentHighlight", r#""character":22"#),
        ("prepareRename", r#""character":22"#),
        ("rename", r#"util.gam":[{"range""#),
        ("documentSymbol", r#""name":"main""#),
        ("semanticTokens/full", r#""data":[0,7,4,0,0,1,3,4,11,1,"#),
        ("semanticTokens/range", r#""data":[1,3,4,11,1,"#),
    ] {
        let answer = client.ask(&format!("textDocument/{method}"), place.clone()).to_string();
        assert!(answer.contains(expected), "{method}: {answer}");
    }
    assert_eq!(client.ask("workspace/symbol", place.clone())[0]["name"], "greet");
    assert_eq!(client.ask("textDocument/completion", at(&main, 1, 17))["items"][0]["detail"], "fn greet(name: string)");
    assert_eq!(
        client.ask("textDocument/signatureHelp", at(&main, 1, 23))["signatures"][0]["parameters"][0]["label"],
        "name: string"
    );
    place["newName"] = json!("print");
    assert!(client.ask("textDocument/rename", place.clone())["message"].as_str().unwrap().contains("collide"));

    client.change(&main, 1, range(2, 0, 0), "fn f() {\nlet n = 1; pritn(n)\n}");
    (place["range"], place["context"]) = (range(3, 0, 99), json!({ "diagnostics": [] }));
    assert_eq!(client.ask("textDocument/inlayHint", place.clone())[0]["label"], ": int");
    assert_eq!(client.ask("textDocument/foldingRange", place.clone()), json!([{ "startLine": 2, "endLine": 3 }]));
    let fix = client.ask("textDocument/codeAction", place);
    assert_eq!(fix[0]["edit"]["changes"][&main], json!([{ "range": range(3, 11, 16), "newText": "print" }]));
}

#[test]
fn a_lone_file_is_edited_in_utf16_with_crlf() {
    let project = Project::with_main("fn on_disk( {");
    let (mut client, file) = (project.serve(false), project.uri("é #1.gam"));
    client.open(&file, "fn main() {\r\n    print((\"😀\", one))\r\n}\r\n");
    assert_eq!(client.diagnostic(&file, Some("`one`"))["range"], range(1, 17, 20));
    client.change(&file, 1, range(1, 17, 20), "1");
    client.change(&file, 2, range(1, 99, 99), ";print(2)");
    client.diagnostic(&file, None);
    let options = json!({ "textDocument": { "uri": file }, "options": { "tabSize": 4, "insertSpaces": true } });
    assert_eq!(
        client.ask("textDocument/formatting", options.clone())[0]["newText"],
        "    print((\"😀\", 1))\r\n    print(2)\r\n"
    );
    client.change(&file, 3, range(0, 0, 0), "(");
    assert_eq!(client.ask("textDocument/formatting", options), Value::Null);

    client.open("untitled:Untitled-1", "fn f() { nothing() }");
    client.diagnostic("Untitled-1", Some("`nothing`"));
}

#[test]
fn buffers_win_over_the_disk_and_the_disk_is_followed() {
    let project = Project::with_main(MAIN).with("gambol.toml", "");
    let (mut client, util) = (project.serve(true), project.uri("util.gam"));
    client.diagnostic("main.gam", Some("no module `util`"));
    fs::write(project.path("util.gam"), UTIL).unwrap();
    client.diagnostic("main.gam", None);
    client.open(&util, "fn other() { }");
    client.diagnostic("main.gam", Some("no `greet`"));
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": util } }));
    client.diagnostic("main.gam", None);
    fs::write(project.path("util.gam"), UTIL.replace("name", "whom")).unwrap();
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": util, "type": 2 }] }));
    client.diagnostic("main.gam", Some("no parameter `name`"));
    fs::remove_file(project.path("util.gam")).unwrap();
    client.diagnostic("main.gam", Some("no module `util`"));
    client.open(&util, UTIL);
    client.diagnostic("main.gam", None);
    fs::write(project.path("gambol.toml"), "[pakage]").unwrap();
    client.diagnostic("gambol.toml", Some("pakage"));
}

#[test]
fn a_dependency_and_the_host_are_offered_and_followed() {
    let manifest = "[package]\nhost = \"../api\"\n[dependencies]\nlib = { path = \"../lib\" }";
    let project = Project::with_main("").with("game/gambol.toml", manifest).with("lib/util.gam", UTIL);
    let project = project.with("api/engine.gam", "extern fn grab()").with("game/main.gam", "");
    let (mut client, main) = (project.serve(false), project.uri("game/main.gam"));
    client.open(&main, "fn main() { gr }");
    let items = client.ask("textDocument/completion", at(&main, 0, 14)).to_string();
    assert!(items.contains("import lib.util { greet }") && items.contains("import engine { grab }"), "{items}");
    client.change(&main, 1, range(0, 0, 14), "import lib.util\nfn main() { util.greet(\"\")");
    client.diagnostic("main.gam", None);
    client.open(&project.uri("lib/util.gam"), "");
    client.diagnostic("main.gam", Some("no `greet`"));
}

#[test]
fn a_rename_in_a_lone_file_reaches_the_scripts_that_import_it() {
    let project = Project::with_main(MAIN).with("util.gam", UTIL);
    let (mut client, main) = (project.serve(false), project.uri("main.gam"));
    fs::write(project.path("other.gam"), MAIN).unwrap();
    client.open(&main, MAIN);
    let mut place = at(&main, 1, 24);
    place["newName"] = json!("whom");
    assert_eq!(client.ask("textDocument/rename", place)["changes"].as_object().unwrap().len(), 3);
}

#[test]
fn a_limit_that_only_lowering_meets_is_reported_too() {
    let layers: String =
        (1..12).map(|n| format!("struct S{n} {{ var a: S{0}; var b: S{0}; var c: S{0} }}\n", n - 1)).collect();
    let project = Project::with_main(format!(
        "struct S0 {{ var n: int }}\n{layers}fn f(s: S11) {{ }}\nfn main() {{ print([f]) }}"
    ));
    let printed = project.gambol("check --format short").ends(1, &[]).err;
    project.serve(true).diagnostic("main.gam", Some(printed.trim_end().split_once("]: ").unwrap().1));
}

#[test]
fn the_library_can_be_visited() {
    let project = Project::with_main(UTIL);
    let (mut client, main) = (project.serve(true), project.uri("main.gam"));
    let found = client.ask("textDocument/definition", at(&main, 1, 26));
    let (file, start) = (found["uri"].as_str().unwrap(), &found["range"]["start"]);
    let text = fs::read_to_string(project.path(&file[file.find(".cache").unwrap()..])).unwrap();
    client.open(file, &text);
    let hover = client.ask("textDocument/hover", json!({ "textDocument": { "uri": file }, "position": start }));
    assert!(hover.to_string().contains("fn print"), "{hover}");
}

#[test]
fn the_play_modules_are_completed_and_can_be_visited() {
    let project = Project::with_main("");
    let (mut client, main) = (project.serve(true), project.uri("main.gam"));
    client.open(&main, "import play.draw\nfn main() { draw.circle(vec2.ZERO, 1) }");
    assert!(client.ask("textDocument/completion", at(&main, 1, 17)).to_string().contains("polygon"));
    let found = client.ask("textDocument/definition", at(&main, 1, 19));
    let (file, start) = (found["uri"].as_str().unwrap(), &found["range"]["start"]);
    let text = fs::read_to_string(project.path(&file[file.find(".cache").unwrap()..])).unwrap();
    client.open(file, &text);
    let hover = client.ask("textDocument/hover", json!({ "textDocument": { "uri": file }, "position": start }));
    assert!(hover.to_string().contains("A circle."), "{hover}");
}

#[test]
fn a_bad_message_costs_one_answer() {
    let project = Project::with_main(UTIL);
    let (mut client, main) = (project.serve(true), project.uri("main.gam"));
    for (frame, code) in [(&b"{ nonsense"[..], -32700), (b"\xFF", -32700), (b"[]", -32600), (br#"{"id": "x"}"#, -32600)]
    {
        client.send_frame(frame);
        client.receive(|message| message["error"]["code"] == code);
    }
    assert_eq!(client.ask("no/such", json!({}))["code"], -32601);
    assert_eq!(client.ask("textDocument/hover", json!({ "position": 1 }))["code"], -32602);
    client.change(&main, 1, range(0, 0, 0), "a buffer that is not open");
    assert_eq!(client.ask("textDocument/hover", at(&project.uri("none.gam"), 0, 0)), Value::Null);
    assert_eq!(client.ask("textDocument/hover", at(&main, 999, 999)), Value::Null);
    assert!(client.ask("textDocument/hover", at(&main, 1, 4)).to_string().contains("Says hello."));
}

#[test]
fn a_request_that_waits_its_turn_can_be_cancelled() {
    let project = Project::with_main("");
    let (mut client, main) = (project.serve(true), project.uri("main.gam"));
    // The worker has far more to do with this than the reader has with the two messages after it.
    client.open(&main, &(0..10_000).map(|n| format!("fn f{n}() {{ print({n}) }}\n")).collect::<String>());
    let id = client.request("textDocument/hover", at(&main, 0, 3));
    client.notify("$/cancelRequest", json!({ "id": id }));
    assert_eq!(client.receive(|message| message["id"] == id)["error"]["code"], -32800);
}

#[test]
fn exit_succeeds_only_after_shutdown() {
    let project = Project::with_main("");
    for (is_shut_down, code) in [(true, 0), (false, 1)] {
        let mut client = project.serve(true);
        if is_shut_down {
            assert_eq!(client.ask("shutdown", Value::Null), Value::Null);
            assert_eq!(client.ask("workspace/symbol", json!({ "query": "" }))["code"], -32600);
        }
        client.notify("exit", Value::Null);
        let _still_open = client.server.stdin.take();
        assert_eq!(client.server.wait().unwrap().code(), Some(code));
    }
}
