//! Runs the built examples, each of which compares its result with a serial run.

use std::path::PathBuf;
use std::process::{Command, Output};

use image::{DynamicImage, GrayImage, ImageFormat, Luma, Rgba, RgbaImage};
use tempfile::TempDir;

/// The examples that were written for rayon, and compare their results with its own.
const PORTS: [&str; 2] = ["path_tracer", "transformer"];

/// A folder to run in, with a space in its name.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::with_prefix("omp examples ").unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, example: &str, arguments: &[&str]) -> Command {
        let test = std::env::current_exe().unwrap();
        let program = test.ancestors().nth(2).unwrap().join("examples").join(example);
        assert!(program.exists(), "{} is missing; run `build --examples` first", program.display());
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.0).env("RUST_BACKTRACE", "0");
        command
    }

    /// What a run prints that succeeds and checks its result.
    #[track_caller]
    fn run(&self, example: &str, arguments: &[&str]) -> String {
        let Output { status, stdout, stderr } = self.command(example, arguments).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|text| String::from_utf8(text).unwrap());
        assert!(status.success(), "{example} {arguments:?}: {status}\n{stdout}{stderr}");
        assert_says(&stdout, &format!("running on {}", omp::default_device()));
        assert_says(
            &stdout,
            if PORTS.contains(&example) { "match rayon's" } else { "match the serial run" },
        );
        stdout
    }

    #[track_caller]
    fn assert_fails(&self, example: &str, arguments: &[&str], cause: &str) {
        assert_fails(&mut self.command(example, arguments), cause);
    }
}

#[track_caller]
fn assert_fails(command: &mut Command, cause: &str) {
    let Output { status, stderr, .. } = command.output().unwrap();
    let stderr = String::from_utf8(stderr).unwrap();
    assert!(matches!(status.code(), Some(1 | 2)), "{command:?}: {status}\n{stderr}");
    assert_says(&stderr, cause);
}

#[track_caller]
fn assert_says(output: &str, expected: &str) {
    assert!(output.contains(expected), "`{expected}` is not in:\n{output}");
}

#[test]
fn vector_add() {
    let folder = Folder::new();
    assert_says(&folder.run("vector_add", &["10001"]), "all 10001 sums");
    folder.assert_fails("vector_add", &["0"], "invalid value '0'");
    let mut command = folder.command("vector_add", &["1"]);
    assert_fails(command.env("OMP_TARGET_OFFLOAD", "sometimes"), "OMP_TARGET_OFFLOAD is");
}

#[test]
fn critical_sections() {
    let output = Folder::new().run("critical_sections", &["--rounds", "20"]);
    assert_says(&output, "outer_level: 1, inner_level: 2, count: 86 ");
    assert_says(&output, "outer_level: 1, inner_level: 2, count: 672 ");
}

#[test]
fn overlap() {
    assert_says(&Folder::new().run("overlap", &["--steps", "50"]), "8 regions, at once");
}

#[test]
fn heat() {
    let folder = Folder::new();
    let output = folder.run("heat", &["--size", "13", "--tolerance", "1e-3"]);
    assert_says(&output, "\nsettled after");
    let picture = image::open(folder.path("heat.png")).unwrap().into_luma8();
    assert_eq!(picture.dimensions(), (13, 13));
    assert!((1..13).all(|y| picture[(6, y)].0 < picture[(6, y - 1)].0), "it cools downwards");

    assert_says(&folder.run("heat", &["--size", "1", "--steps", "2"]), "not settled after 2 ");
    folder.assert_fails("heat", &["--size", "2", "--output", "no/a.png"], "cannot write no/a.png");
}

#[test]
fn voxel_grid() {
    let output = Folder::new().run("voxel_grid", &["--points", "3000", "--side", "2"]);
    assert_says(&output, "3000 points fill 8 of 8 voxels");
}

#[test]
fn matmul() {
    for size in ["1", "32", "37"] {
        Folder::new().run("matmul", &["--size", size]);
    }
}

#[test]
fn nbody() {
    Folder::new().run("nbody", &["--bodies", "70", "--steps", "3"]);
}

#[test]
fn kmeans() {
    let folder = Folder::new();
    let output = folder.run("kmeans", &["--points", "900", "--clusters", "3"]);
    assert_eq!(output.matches(" 300 points around").count(), 3, "{output}");
    folder.assert_fails("kmeans", &["--points", "2"], "8 clusters need at least as many points");
}

const SOLVER: &str = "conjugate_gradient";
const BANNER: &str = "%%MatrixMarket matrix coordinate";
const LOWER_HALF: &str = "3 3 5\n1 1 2\n2 1 -1\n2 2 3\n3 2 -1\n3 3 2\n";

#[test]
fn conjugate_gradient_makes_a_problem() {
    let folder = Folder::new();
    assert_says(&folder.run(SOLVER, &["--size", "12"]), "144 rows, 672 entries");
    folder.assert_fails(SOLVER, &["--size", "12", "--iterations", "2"], "no convergence in 2 ");
}

#[test]
fn conjugate_gradient_reads_every_spelling_of_a_matrix() {
    let plain = format!("{BANNER} real symmetric\n{LOWER_HALF}");
    let spellings = [
        plain.replace("real", "integer"),
        plain.replace('\n', "\r\n").to_uppercase(),
        plain.replace(' ', " \t").replace('\n', "  \n\n% a comment\n "),
        format!("\u{feff}\n{}", plain.trim_end()),
        plain.replace("2 2 3", "2 2 +0.3E+01"),
        format!("{BANNER} pattern symmetric\n3 3 2\n2 1\n3 2\n"),
        format!("{BANNER} real general\n{}1 2 -1\n2 3 -1\n", LOWER_HALF.replace("3 3 5", "3 3 7")),
        "%%MatrixMarket matrix array real symmetric\n3 3\n2\n-1\n0\n3\n-1\n2\n".into(),
        plain,
    ];
    let folder = Folder::new();
    for text in spellings {
        std::fs::write(folder.path("my matrix.mtx"), text).unwrap();
        // The matrix takes (1, 2, 3) to (0, 2, 4).
        assert_says(&folder.run(SOLVER, &["my matrix.mtx"]), &format!("{:.6e}", 20f64.sqrt()));
    }
}

#[test]
fn conjugate_gradient_names_what_is_wrong_with_a_file() {
    let folder = Folder::new();
    folder.assert_fails(SOLVER, &["none.mtx"], "cannot use none.mtx");
    folder.assert_fails(SOLVER, &["none.mtx"], "No such file");
    let plain = format!("{BANNER} real symmetric\n{LOWER_HALF}");
    for (text, cause) in [
        (String::new(), "does not start with `%%MatrixMarket`"),
        (plain.replace("2 2 3", "2 2 three"), "2 2 three"),
        (plain.replace("3 3 2\n", ""), "5 entries"),
        (plain.replace("3 2 -1", "4 2 -1"), "out of bounds"),
        (plain.replace("real", "complex"), "the matrix is complex"),
        (plain.replace("symmetric", "general"), "(2, 1) is -1, but (1, 2) is 0"),
        (plain.replace("3 3 2", "3 3 -9"), "not positive definite"),
        (plain.replace("3 3 2", "3 3 inf"), "entry (3, 3) is inf"),
        (format!("{BANNER} real general\n1 2 1\n1 1 1\n"), "1 by 2, not square"),
    ] {
        std::fs::write(folder.path("a.mtx"), text).unwrap();
        folder.assert_fails(SOLVER, &["a.mtx"], cause);
    }
}

#[test]
fn blur_reads_every_kind_of_picture() {
    let folder = Folder::new();
    let edge = GrayImage::from_fn(16, 5, |x, _| Luma([if x < 8 { 0 } else { 200 }]));
    let edge = DynamicImage::from(edge);
    for (name, picture, format) in [
        ("grey.png", edge.clone(), ImageFormat::Png),
        ("16 bits.PNG", edge.to_rgba16().into(), ImageFormat::Png),
        ("photo.JPG", edge.to_rgb8().into(), ImageFormat::Jpeg),
        ("really a jpeg.png", edge.clone(), ImageFormat::Jpeg),
        ("no extension", edge, ImageFormat::Png),
    ] {
        picture.save_with_format(folder.path(name), format).unwrap();
        folder.run("blur", &[name, "--sigma", "1"]);
        let blurred = image::open(folder.path("blur.png")).unwrap().into_luma8();
        assert_eq!(blurred.dimensions(), (16, 5));
        // A Gaussian with this width keeps 40% in the middle, and spreads 30% to each side.
        for (x, expected) in [(0, 0), (7, 60), (8, 140), (15, 200)] {
            assert!(blurred[(x, 2)].0[0].abs_diff(expected) <= 1, "{name}, column {x}");
        }
    }
}

#[test]
fn blur_keeps_invisible_colours_out() {
    let folder = Folder::new();
    let halves = [Rgba([255, 0, 0, 255]), Rgba([0, 255, 0, 0])];
    RgbaImage::from_fn(2, 1, |x, _| halves[x as usize]).save(folder.path("a.png")).unwrap();
    folder.run("blur", &["a.png", "--sigma", "1"]);
    let blurred = image::open(folder.path("blur.png")).unwrap().into_rgba8();
    assert_eq!(blurred.into_raw(), [255, 0, 0, 178, 255, 0, 0, 77]);
    folder.run("blur", &["a.png", "--output", "b.JPEG"]);
    assert_eq!(image::image_dimensions(folder.path("b.JPEG")).unwrap(), (2, 1));
}

#[test]
fn blur_names_what_is_wrong_with_a_file() {
    let folder = Folder::new();
    folder.assert_fails("blur", &["none.png"], "cannot read none.png");
    folder.assert_fails("blur", &["none.png"], "No such file");
    GrayImage::new(9, 9).save(folder.path("a.png")).unwrap();
    folder.assert_fails("blur", &["a.png", "--output", "a.txt"], "cannot write a.txt");
    folder.assert_fails("blur", &["a.png", "--sigma", "0"], "--sigma must be above 0");
    let whole = std::fs::read(folder.path("a.png")).unwrap();
    std::fs::write(folder.path("cut.png"), &whole[..whole.len() / 2]).unwrap();
    folder.assert_fails("blur", &["cut.png"], "end of file");
    std::fs::write(folder.path("text.png"), "this is not a picture").unwrap();
    folder.assert_fails("blur", &["text.png"], "Invalid PNG signature");
}

#[test]
fn the_path_tracer_writes_a_picture() {
    let folder = Folder::new();
    folder.run("path_tracer", &["--width", "48", "--samples", "2", "--output", "my spheres.png"]);
    assert_eq!(image::image_dimensions(folder.path("my spheres.png")).unwrap(), (48, 27));
}

#[test]
fn the_transformer_agrees_with_rayon() {
    let folder = Folder::new();
    folder.run("transformer", &["--tokens", "3"]);
    folder.assert_fails("transformer", &["--tokens", "33"], "room for 32 tokens");
}
