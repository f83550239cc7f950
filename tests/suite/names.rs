//! Users' names stay text in every output.

use crate::support::{flowsim_reading, rows};

const MODEL: &str = r#"
name = "<b>\u001b[31m"
run = { until = 50, replications = 2 }
source.'@in' = { every = 2, to = "</script>", type = { in_turn = ["-x", "<!--"] }, set = { '+w' = 1 } }
resource.'a\b&lt;' = {}
station.'</script>' = { time = { kind = "exp", mean = 3 }, to = "=1+1" }
station.'=1+1' = { time = 1, needs = 'a\b&lt;', to = 'Prüfung "A"' }
station.'Prüfung "A"' = { time = 1, to = "exit" }
measure.'<i>' = { at = "exit", value = "age" }
scenario.'=<u>'.'=1+1'.servers = 2
"#;

fn output(arguments: &str) -> String {
    let finished = flowsim_reading(arguments, MODEL);
    assert!(!finished.stderr.contains('\x1b'));
    finished.output().to_owned()
}

#[test]
fn no_csv_cell_is_a_formula() {
    let files =
        ["", "--trace -", "--levels -", "--series -", "--per-replication -", "--entities -"];
    let studies =
        files.iter().flat_map(|file| ["run", "sweep"].map(|command| format!("{command} - {file}")));
    for arguments in studies.chain(["check -".to_owned()]) {
        let rows = rows(&output(&arguments));
        let cells: Vec<&str> =
            rows.iter().flatten().flat_map(|(column, cell)| [&**column, cell]).collect();
        let is_formula =
            |cell: &&&str| cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
        assert_eq!(cells.iter().find(is_formula), None, "{arguments}");
        let names: &[&str] = match arguments.contains("--entities") {
            true => &["'-x", "<!--", "'+w"],
            false => &["</script>", "'=1+1", "Prüfung \"A\""],
        };
        assert!(names.iter().all(|name| cells.contains(name)), "{arguments}");
    }
}

#[test]
fn json_and_the_terminal_have_the_names_as_written() {
    for (command, list) in [("run", "statistics"), ("check", "loads")] {
        let json: serde_json::Value =
            serde_json::from_str(&output(&format!("{command} - --format json"))).unwrap();
        for name in ["</script>", "=1+1", "Prüfung \"A\""] {
            assert!(json[list].as_array().unwrap().iter().any(|row| row["element"] == name));
        }
    }
    for arguments in
        ["run - --summary", "run - --format table", "check - --format table", "sweep - --summary"]
    {
        let text = output(arguments);
        assert!(text.contains("</script>") && !text.contains('\x1b'), "{arguments}");
    }
}

#[test]
fn a_graph_escapes_its_labels() {
    let dot = output("check - --dot");
    for label in [r#"label="Prüfung \"A\"\n"#, r#"label="a\\b&amp;lt;\n"#, r#"label="</script>\n"#]
    {
        assert!(dot.contains(label), "no {label} in\n{dot}");
    }
}

#[test]
fn a_page_has_no_markup_of_the_users() {
    let fit = flowsim_reading(
        "fit - --by group --column x --report -",
        "group,x\n</script><i>,1\n</script><i>,2\n",
    );
    for (page, scripts) in [
        (output("run - --report -"), 2),
        (output("sweep - --report -"), 0),
        (
            output(
                r#"optimize - --vary '"</script>".servers=1,2' --minimize system.time_mean --report -"#,
            ),
            0,
        ),
        (fit.output().to_owned(), 0),
    ] {
        assert_eq!(page.matches("</script>").count(), scripts);
        assert!(page.contains("&lt;/script&gt;"));
        assert!(
            ["<b>\\", "<i>", "<u>", "<!--", "\x1b"].iter().all(|markup| !page.contains(markup))
        );
    }
}
