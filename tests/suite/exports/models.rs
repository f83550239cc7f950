//! Models as editors save them, and choices by rounded shares or by counts.

use super::{Folder, column, entities};
use crate::support::{run_text, statistics};

const CAFE: &str =
    "source.s = { every = { kind = 'exp', mean = 2 }, limit = 5, type = 'thé', to = 'café' }
station.'café' = { time = { by_type = { 'thé' = { kind = 'exp', mean = 1 } } }, to = 'exit' }\n";

fn decomposed(text: &str, count: usize) -> String {
    text.replacen('é', "e\u{301}", count)
}

#[test]
fn every_way_of_saving_a_model_gives_the_same_run() {
    let folder = Folder::with(&[("m.toml", CAFE)]);
    let expected = folder.entities().output().to_owned();
    let marked = format!("\u{feff}{}", CAFE.replace('\n', "\r\n"));
    for bytes in [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        CAFE.replace(' ', "\u{a0}").into_bytes(),
        CAFE.replace(" = ", "\u{202f}=\u{200b}").into_bytes(),
        decomposed(CAFE, 2).into_bytes(),
        decomposed(CAFE, 9).into_bytes(),
    ] {
        folder.write("m.toml", bytes);
        assert_eq!(folder.entities().output(), expected);
    }
    folder.write("m.toml", b"name = 'x'\n# caf\xe9\n");
    folder.entities().assert_fails(2, &["line 2", "not UTF-8"]);
    let named = run_text(&format!("name =\u{a0}'a\u{a0}b'\n{CAFE}"), "--format json");
    assert!(named.output().contains("a\u{a0}b"));
}

#[test]
fn an_accent_is_one_name_however_it_is_stored() {
    let model = "source.s = { table = { file = 'f.csv' }, to = 'exit' }\ntype.'thé'.priority = 1";
    let listed = entities(model, &format!("time,type\n1,{}\n2,thé\n3,THÉ\n", decomposed("thé", 1)));
    assert_eq!(column(&listed, "type"), ["thé"; 3]);
}

#[test]
fn weights_and_rounded_shares_choose_as_their_proportions_do() {
    let counts = |choice: &str, kind: &str| {
        let model = format!(
            "source.s = {{ every = 1, limit = 4000, type = {kind}, to = {choice} }}\nsink = {{ a = {{}}, b = {{}} }}"
        );
        let statistics = statistics(&model, "");
        [statistics.mean("a.completed"), statistics.mean("system.x.completed")]
    };
    let kinds = "{ chance = { x = 0.5, y = 0.5 } }";
    let expected = counts("{ chance = { a = 0.25, b = 0.75 } }", kinds);
    for (choice, kind) in [
        ("{ weights = { a = 30, b = 90 } }", "{ weights = { x = 7, y = 7 } }"),
        ("{ weights = { a = '1 + 0 * now', b = 3 } }", kinds),
        ("{ chance = { a = 0.2525, b = 0.7575 } }", "{ chance = { x = 0.495, y = 0.495 } }"),
        ("{ chance = { a = '0.2505 + 0 * now', b = 0.7515 } }", kinds),
    ] {
        assert_eq!(counts(choice, kind), expected, "{choice}");
    }
    for (choice, phrase) in [
        ("chance = { a = 0.25, exit = 0.77 }", "sum to 1.02"),
        ("chance = { a = 25, exit = 75 }", "`weights`"),
        ("weights = { a = 0, exit = 0 }", "are all 0"),
        ("weights = { a = -1, exit = 2 }", "0 or more"),
    ] {
        run_text(&format!("source.s = {{ times = [0], to = {{ {choice} }} }}\nsink.a = {{}}"), "")
            .assert_fails(2, &[phrase]);
    }
}
