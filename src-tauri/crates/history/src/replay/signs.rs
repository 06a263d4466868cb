//! Patterns in code that suggest state which no variable holds. One that is missed costs a wider replay, not a verdict.

use std::sync::LazyLock;

use assay_protocol::Language;
use regex::Regex;

pub struct Sign(LazyLock<Option<Regex>>);

macro_rules! sign {
    ($($part:literal),+) => {
        Sign(LazyLock::new(|| Regex::new(concat!("(?m)", $($part),+)).ok()))
    };
}

impl Sign {
    pub fn is_in(&self, code: &str) -> bool {
        self.first(code).is_some()
    }

    pub fn first<'c>(&self, code: &'c str) -> Option<regex::Match<'c>> {
        self.0.as_ref()?.find(code)
    }

    /// The first group of each match.
    pub fn groups<'c>(&self, code: &'c str) -> Vec<&'c str> {
        self.0.iter().flat_map(|it| it.captures_iter(code)).filter_map(|it| Some(it.get(1)?.as_str())).collect()
    }
}

/// State inside an interpreter or a library, which some statements set and others depend on.
pub struct HiddenState {
    pub language: Language,
    pub sets: Sign,
    /// `None` if each statement that sets it depends on it too, as with a generator of random numbers.
    pub uses: Option<Sign>,
    /// A statement that makes everything that set it before needless.
    pub resets: Option<Sign>,
}

/// The global generators of random numbers.
pub static GENERATORS: [HiddenState; 4] = [
    HiddenState {
        language: Language::Python,
        sets: sign!(
            r"\b(np|numpy)\.random\.([a-ce-z]|di)|\.(sample|rvs)\(|\b(train_test_split|resample|permutation_importance)\(\w|",
            r"\b(RandomForest\w+|ExtraTrees\w+|GradientBoosting\w+|MLP\w+|SGD\w+|KMeans|TSNE|GaussianMixture|make_(blobs|",
            r"classification|regression|moons|circles)|stripplot)\(|\bshuffle\s*=\s*True"
        ),
        uses: None,
        resets: Some(sign!(r"\A(np|numpy)\.random\.seed\(\w")),
    },
    HiddenState {
        language: Language::Python,
        sets: sign!(r"(^|[^.\w])random\.[a-z]"),
        uses: None,
        resets: Some(sign!(r"\Arandom\.seed\(\w")),
    },
    HiddenState {
        language: Language::Python,
        sets: sign!(r"\b(torch\.(manual_seed|rand|nn\.|normal|bernoulli|multinomial)|tf\.random\.)"),
        uses: None,
        resets: Some(sign!(r"\Atorch\.manual_seed\(")),
    },
    HiddenState {
        language: Language::R,
        sets: sign!(
            r"\b(set\.seed|sample(\.int|_n|_frac)?|slice_sample|(geom_|position_)?jitter|kmeans|boot|mvrnorm|simulate|",
            r"arima\.sim|randomForest|r(unif|norm|binom|pois|exp|gamma|beta|t|chisq|lnorm|nbinom|multinom|weibull|geom|",
            r"logis|cauchy|hyper|f))\("
        ),
        uses: None,
        resets: Some(sign!(r"\Aset\.seed\(")),
    },
];

/// Settings that matter only to some kinds of statement.
pub static SETTINGS: [HiddenState; 9] = [
    // The look of figures.
    HiddenState {
        language: Language::Python,
        sets: sign!(
            r"\brcParams(\[.*\]\s*=[^=]|\.update)|\b(set_theme|set_style|set_context|set_palette|style\.use|sns\.set|",
            r"seaborn\.set|rcdefaults|(plt|mpl|matplotlib)\.(rc|use))\("
        ),
        uses: Some(sign!(r"\b(matplotlib|seaborn)\b|\.(plot|hist|boxplot|savefig)\b")),
        resets: None,
    },
    // How tables and arrays are turned into text.
    HiddenState {
        language: Language::Python,
        sets: sign!(
            r#"\b(re)?set_option\(\s*["'](display\.|max_|precision|float_format)|\boptions\.display\.\w+\s*=[^=]|"#,
            r"\bset_printoptions\(|^\s*%precision\b"
        ),
        uses: Some(sign!(
            r#"\b(str|repr|format|to_string|to_html|to_latex|array2string|array_str|redirect_stdout)\(|\bfile\s*=|"#,
            r#"\bf["']|%[sr]\b"#
        )),
        resets: None,
    },
    // Environment variables.
    HiddenState {
        language: Language::Python,
        sets: sign!(
            r"\benviron(\[.*\]\s*=[^=]|\.(update|setdefault|pop)\()|\bdel\s+(os\.)?environ|\b(putenv|load_dotenv)\(|",
            r"^\s*%(set_)?env\s"
        ),
        uses: Some(sign!(
            r"\b(environ|getenv|subprocess|system|popen|tzset|expandvars|expanduser|savefig)\b|^\s*(!|%%)|=\s*!"
        )),
        resets: None,
    },
    // Where modules are found.
    HiddenState {
        language: Language::Python,
        sets: sign!(r"\bsys\.path(\.(append|insert|extend)\(|\s*\+?=[^=])"),
        uses: Some(sign!(r"\b(import|import_module)\b")),
        resets: None,
    },
    // The precision of decimals.
    HiddenState {
        language: Language::Python,
        sets: sign!(r"\b[gs]etcontext\("),
        uses: Some(sign!(r"\bdecimal\b")),
        resets: None,
    },
    // The look of figures.
    HiddenState {
        language: Language::R,
        sets: sign!(r"\b(theme_set|theme_update|theme_replace|update_geom_defaults|palette)\("),
        uses: Some(sign!(r"\b(ggsave|ggplot|print|\w*plot|hist|image|lines|points|pie|legend)\(")),
        resets: None,
    },
    // How numbers are turned into text.
    HiddenState {
        language: Language::R,
        sets: sign!(r"\Aoptions\((\s*(digits|width|max\.print|(pillar|tibble)\.[\w.]+)\s*=[^,()]+,?)+\)\z"),
        uses: Some(sign!(r"\b(format|prettyNum|cat|print|sink|capture\.output|summary|kable|getOption)\(")),
        resets: None,
    },
    // Environment variables.
    HiddenState {
        language: Language::R,
        sets: sign!(r"\bSys\.(un)?setenv\("),
        uses: Some(sign!(r"\b(Sys\.\w+|system2?|as\.POSIX\w+|strptime|strftime|format|path\.expand)\(")),
        resets: None,
    },
    // The last ggplot, which `ggsave` saves if it is given none.
    HiddenState {
        language: Language::R,
        sets: sign!(r"\b(ggplot|qplot|geom_\w+|labs)\("),
        uses: Some(sign!(r#"\blast_plot\(|\bggsave\([^,]*(,\s*(width|height|dpi|units|device)\s*=[^,]*)*\)\z"#)),
        resets: Some(sign!(r"\b(ggplot|qplot|geom_\w+|labs)\(")),
    },
];

static PYTHON_GLOBAL_SETTINGS: Sign = sign!(
    r"\b(setlocale|chdir|tzset|exec)\(|\bglobals\(\)(\[.*\]\s*=[^=]|\.update)|\bimport\s+\*|",
    r"^\s*%(cd|pushd|popd|run)\b"
);
static R_GLOBAL_SETTINGS: Sign = sign!(
    r"(^|[^.\w$])(p_load|options|setwd|Sys\.setlocale|source|load|attach|detach|list2env|RNGkind|setClass|",
    r"setGeneric|setMethod|registerS3method|\.libPaths)\(|\bcharacter\.only\b|\bassign\(\s*paste|\beval\(parse\("
);

/// What any later statement may depend on: the folder, other options, and names that are bound out of sight.
pub fn global_settings(language: Language) -> &'static Sign {
    match language {
        Language::Python => &PYTHON_GLOBAL_SETTINGS,
        Language::R => &R_GLOBAL_SETTINGS,
    }
}

/// Settings that change only what is shown.
pub static HARMLESS_SETTINGS: Sign = sign!(
    r"\Aoptions\((\s*(warn|timeout|repr\.[\w.]+|readr\.show\w+|dplyr\.summarise\.inform)\s*=[^,()]+,?)+\)\z|",
    r"\bchained_assignment\b|\bfile\s*=\s*sys\.std|\brenderers\.default\b"
);
/// A call that has a seed of its own leaves the global generator alone.
pub static OWN_SEED: Sign = sign!(r"\b(random_state|seed)\s*=\s*[^\sN]");
/// Models that draw from NumPy's global generator when they are fitted.
pub static ESTIMATORS: Sign =
    sign!(r"\b(RandomForest\w+|ExtraTrees\w+|GradientBoosting\w+|MLP\w+|SGD\w+|KMeans|TSNE|GaussianMixture|KFold)\(");
pub static HOLDS_LAMBDA: Sign = sign!(r"\A\w+\s*(=|<-)\s*([\[{]|(dict|list)\()(?s:.*)\b(lambda\b|function\s*\()");
pub static ATTACHES: Sign = sign!(r"(^|[^.\w])(library|require)\(");
/// R code in which an unknown name is probably a column.
pub static NAMES_COLUMNS: Sign = sign!(r"\b(subset|with|within|transform)\(|~");

/// A stretch of R statements whose output goes to a file.
pub struct Diversion {
    pub starts: Sign,
    /// The statements in it that add nothing to the file.
    pub skips: Sign,
    pub ends: Sign,
}

pub static DIVERSIONS: [Diversion; 2] = [
    Diversion {
        starts: sign!(r"\Asink\(\s*[^\s)N]"),
        skips: sign!(r"\A[\w.]+\s*(<-|=)"),
        ends: sign!(r"\bsink\(\s*(NULL)?\s*\)"),
    },
    Diversion {
        starts: sign!(r"\A(\w+::)?(png|pdf|svg|jpeg|tiff|bmp|postscript|cairo_pdf|cairo_ps|svglite|agg_png)\("),
        skips: sign!(r"\A([\w.]+\s*(<-|=)\s*[^(]*\z|(cat|str|head|summary|message|nrow|dim|table)\()"),
        ends: sign!(r"\b(dev|graphics)\.off\("),
    },
];

/// Python code that draws on pyplot's current figure, and code that starts a new one.
pub static DRAWS: Sign = sign!(r"\b(pyplot|seaborn|pylab)\b|\.(plot|hist|boxplot)\b");
pub static STARTS_FIGURE: Sign = sign!(r"\.(subplots|figure|subplot_mosaic)\(");

/// An assignment, whose targets are the first group, of a value that matches one of these patterns.
macro_rules! assignment_of {
    ($($value:literal),+) => {
        sign!(r"^\s*([\w ,.()\[\]]+?)\s*(?:=|<-)\s*(?:", $($value),+, ")")
    };
}

/// Values that move on with every use: generators, iterators and open files.
pub static STREAMS: Sign = assignment_of!(
    r"(?:[\w.()]+\.)?(?:default_rng|RandomState|Random|Generator|open|file|textConnection|iter|map|zip|filter|enumerate|",
    r"cycle|islice|reader|DictReader|writer|DictWriter|StringIO|BytesIO)\(\s*[^\s]|(?:itertools\.\w+|count)\(|",
    r"\([^\[]*\bfor\b.*\)$"
);
/// Values that nearly every use changes: figures, workbooks, connections and R's environments.
pub static HANDLES: Sign = assignment_of!(
    r"(?:[\w.:]+[.:])?(?:connect|dbConnect|subplots?|figure|Figure|axes|gca|gcf|ExcelWriter|Workbook|load_workbook|",
    r"createWorkbook|PdfPages|ZipFile|getLogger|new\.env|environment)\(|[\w.:]+\$new\("
);
pub static DATA_TABLES: Sign = assignment_of!(r"(?:data\.table::)?(?:data\.table|as\.data\.table|fread|copy)\(");
pub static FRAMES: Sign = assignment_of!(r"(?:pd|pandas|pl|polars)\.(?:read_|DataFrame|concat|merge)");
pub static SCALARS: Sign =
    assignment_of!(r#"-?[\d.]+\s*$|["'].*["']\s*$|(?:True|False|None)\b|(?:len|int|float|str)\(.*\)\s*$"#);
/// A statement that only looks at a figure, a connection or an environment.
pub static LOOKS: Sign = sign!(
    r"\A(print|display|cat|str|ls|len|type)\(|\A[\w.$]+\z|\A[\w.]+\.(show|savefig|save|write_html|write_image)\(|",
    r#"(?i:["']\s*select\s)"#
);
pub static KEEPS_CONTENT: Sign =
    sign!(r#"["'](a[bt+]*|r[bt]?\+b?)["']\s*[,)]|append\s*=\s*T|>>|\b(connect|dbConnect)\("#);
pub static MAKES_FOLDERS: Sign = sign!(r"\b(mkdir|makedirs|dir\.create|dir_create|copytree)\b");
pub static CHANGES_FOLDER: Sign = sign!(r"\b(chdir|setwd|with_dir|local_dir)\(|^\s*%cd\b");
pub static SEEDS: Sign = sign!(r"seed\(\s*[^\s)]");
pub static FRESH_ENTROPY: Sign = sign!(
    r"\b(default_rng|RandomState|Random|seed)\(\s*(None|NULL)?\s*\)|\b(uuid[14]|urandom|token_hex|UUIDgenerate)\("
);
pub static CLOCK: Sign = sign!(
    r"\b(time\.(time|time_ns|ctime|strftime)|perf_counter|monotonic|now|utcnow|today|Sys\.time|Sys\.Date|proc\.time)\("
);
pub static PLOTS: Sign = sign!(r"\b(plt|sns|pyplot|seaborn|pylab)\b|\.(plot|hist|boxplot)\b");
pub static AWAITS: Sign = sign!(r"^([\w, ]+=\s*|print\()?await\s|^async\s+(for|with)\b");
