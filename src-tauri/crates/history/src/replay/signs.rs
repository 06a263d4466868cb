//! Signs in a cell's text of state that no variable holds. A sign that is missed costs a wider replay, not a verdict.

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

/// A global generator of random numbers.
pub struct Generator {
    pub language: Language,
    pub draws: Sign,
    /// A seed at the top level of a cell, which makes earlier draws needless.
    pub restarts: Sign,
}

pub static GENERATORS: [Generator; 4] = [
    Generator {
        language: Language::Python,
        draws: sign!(
            r"\b(np|numpy)\.random\.([a-ce-z]|di)|\.(sample|rvs)\(|\b(train_test_split|RandomForest\w+|KMeans|TSNE)\("
        ),
        restarts: sign!(r"^(np|numpy)\.random\.seed\(\w"),
    },
    Generator {
        language: Language::Python,
        draws: sign!(r"(^|[^.\w])random\.[a-z]"),
        restarts: sign!(r"^random\.seed\(\w"),
    },
    Generator {
        language: Language::Python,
        draws: sign!(r"\b(torch\.(manual_seed|rand|nn\.|normal|bernoulli|multinomial)|tf\.random\.)"),
        restarts: sign!(r"^torch\.manual_seed\("),
    },
    Generator {
        language: Language::R,
        draws: sign!(
            r"\b(set\.seed|sample(\.int|_n|_frac)?|slice_sample|(geom_|position_)?jitter|kmeans|boot|mvrnorm|",
            r"randomForest|r(unif|norm|binom|pois|exp|gamma|beta|t|chisq|lnorm|nbinom|multinom|weibull|geom|logis))\("
        ),
        restarts: sign!(r"^set\.seed\("),
    },
];

static PYTHON_SETTINGS: Sign = sign!(
    r"\b(set_option|set_printoptions|seterr|set_theme|set_style|set_context|set_palette|set_config|setlocale|chdir|",
    r"putenv|getcontext|load_dotenv|exec|globals|style\.use|sns\.set|(plt|mpl|matplotlib)\.(rc|use))\(|",
    r"\bimport\s+\*|^\s*%(cd|run|env|load_ext|precision)\b"
);
static R_SETTINGS: Sign = sign!(
    r"(^|[^.\w])(library|require|p_load|options|setwd|Sys\.setenv|Sys\.setlocale|theme_set|theme_update|palette|",
    r"source|load|attach|detach|list2env|RNGkind|setClass|setGeneric|setMethod|\.libPaths)\("
);

/// What any later cell may depend on: options, the folder, attached packages, and names bound out of sight.
pub fn settings(language: Language) -> &'static Sign {
    match language {
        Language::Python => &PYTHON_SETTINGS,
        Language::R => &R_SETTINGS,
    }
}

/// Names the variables whose objects change with nearly every use: generators, open files, figures.
pub static RESTLESS: Sign = sign!(
    r"^\s*([\w ,.()\[\]]+?)\s*(?:=|<-)\s*(?:[\w.]+\.)?(?:default_rng|RandomState|Random|Generator|open|file|iter|",
    r"connect|cursor|subplots|figure|Figure|add_subplot|ExcelWriter|Workbook|createWorkbook|PdfPages|new\.env)\("
);
pub static KEEPS_CONTENT: Sign =
    sign!(r#"["'](a[bt+]*|r[bt]?\+b?)["']\s*[,)]|append\s*=\s*T|>>|\b(connect|dbConnect)\("#);
pub static MAKES_FOLDERS: Sign = sign!(r"\b(mkdir|makedirs|dir\.create|dir_create|copytree)\b");
pub static CHANGES_FOLDER: Sign = sign!(r"\b(chdir|setwd|with_dir|local_dir)\(|^\s*%cd\b");
pub static SEEDS: Sign = sign!(r"seed\(\s*[^\s)]|\b(random_state|seed)\s*=\s*[^\sN]");
pub static FRESH_ENTROPY: Sign = sign!(
    r"\b(default_rng|RandomState|Random|seed)\(\s*(None|NULL)?\s*\)|\b(uuid[14]|urandom|token_hex|UUIDgenerate)\("
);
pub static CLOCK: Sign = sign!(
    r"\b(time\.(time|time_ns|ctime|strftime)|perf_counter|monotonic|now|utcnow|today|Sys\.time|Sys\.Date|proc\.time)\("
);
/// A line that only a notebook understands.
pub static MAGIC: Sign = sign!(r"^\s*(%%?[a-z]|![A-Za-z./])");
