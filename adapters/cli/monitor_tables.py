"""Monitoring reports as tables. Their JSON has every band and interval."""

from typing import Any

import typer

from adapters.cli.output import print_table


def print_stability(report: Any) -> None:
    typer.echo(
        f"{report['decisions']:,} decisions, {report['excluded']:,} of them unscored by policy. "
        f"Approved: {_percent(report['approval_rate'])}. "
        f"Outliers: {_percent(report['outlier_rate'])}.\n"
    )
    indexes = [("the score", report["score"]), ("the outcomes", report["outcomes"])]
    indexes += sorted(report["features"].items(), key=lambda each: -(each[1]["psi"] or 0))
    print_table(
        ["", "PSI", "reading", "band that moved most"],
        [[name, *_index(each)] for name, each in indexes],
    )
    if months := report.get("months"):
        typer.echo()
        print_table(
            ["month", "decisions", "approved", "PSI of the score", "alerts"],
            [
                [
                    k,
                    v["decisions"],
                    _percent(v["approval_rate"]),
                    _number(v["score"]["psi"]),
                    len(v["alerts"]),
                ]
                for k, v in months.items()
            ],
        )
    for title, rows in [
        (["rule", "fired"], list(report["rules_fired"].items())),
        (["reason", "given"], list(report.get("reasons", {}).items())),
        (
            ["reviewer", "override", "reviews"],
            [list(e.values()) for e in report.get("reviews", [])],
        ),
    ]:
        if rows:
            typer.echo()
            print_table(title, rows)


def print_performance(report: Any) -> None:
    if "caveat" in report:
        typer.echo(f"{report['caveat']}\nA loan counts after {report['months']} months.")
    typer.echo(
        f"Left out: {report['immature']:,} immature or unknown, {report['unscored']:,} unscored.\n"
    )
    parts = (
        ({"all": report["overall"]} if report["overall"] else {})
        | report["vintages"]
        | report["apart"]
    )
    print_table(
        ["", "loans", "bad rate", "mean PD", "AUC", "Gini", "KS", "top lift"],
        [
            [
                name,
                each["loans"],
                _percent(each["bad_rate"]),
                _percent(each["mean_pd"]),
                *(_number(each[k]) for k in ("auc", "gini", "ks")),
                _number(each["bands"][0]["lift"] if each["bands"] else None),
            ]
            for name, each in parts.items()
        ],
    )
    typer.echo()
    print_table(
        ["grade", "loans", "defaults", "mean PD", "binomial p", "Jeffreys p"],
        [
            [
                e["grade"],
                e["loans"],
                e["defaults"],
                _percent(e["mean_pd"]),
                f"{e['binomial']:.4f}",
                f"{e['jeffreys']:.4f}",
            ]
            for e in (report["overall"]["grades"] if report["overall"] else [])
        ],
    )


def print_fairness(report: Any) -> None:
    if not report["attributes"]:
        typer.echo("No protected attribute is loaded for these decisions.")
    for attribute, found in report["attributes"].items():
        print_table(
            [
                attribute,
                "people",
                "approved",
                "impact ratio",
                "score gap",
                "defaults",
                "false positives",
                "PD",
                "bad",
            ],
            [
                [
                    name + " (reference)" * (name == found["reference"]),
                    f"{each['count']:,.0f}" + " (few)" * each["small_sample"],
                    *(_rate(each[key]) for key in ("approval_rate", "adverse_impact_ratio")),
                    _number(each["standardised_difference"]),
                    *(
                        _percent(_value(each[key]))
                        for key in ("default_rate", "false_positive_rate")
                    ),
                    _percent(each["mean_pd"]),
                    _percent(_value(each["bad_rate"])),
                ]
                for name, each in found["groups"].items()
            ],
        )
        proxies = [
            ("all together", found["proxies"]["together"]),
            *found["proxies"]["features"].items(),
        ]
        typer.echo()
        print_table(
            ["proxy", "AUC", "for", ""],
            [
                [k, _number(v["auc"]), v["group"], "flagged" * v["flagged"]]
                for at, (k, v) in enumerate(proxies)
                if v and (at < 6 or v["flagged"])
            ],
        )
        typer.echo()


def print_alternatives(report: Any) -> None:
    print_table(
        [
            f"approving {_percent(report['approval_rate'])}",
            "AUC",
            "bad rate",
            " over ".join(report["groups"]),
            "",
        ],
        [
            [
                e["change"],
                f"{e['auc']:.4f}",
                _percent(e["bad_rate"]),
                _number(e["adverse_impact_ratio"]),
                "less discriminatory" * e["less_discriminatory"],
            ]
            for e in report["alternatives"]
        ],
    )


def _index(index: Any) -> list[str]:
    most = max(index["bands"], key=lambda each: each["contribution"], default=None)
    moved = (
        f"{most['band']}: {_percent(most['expected'])} to {_percent(most['actual'])}"
        if most
        else ""
    )
    return [_number(index["psi"]), index["reading"], moved]


def _rate(rate: Any) -> str:
    return f"{rate['value']:.2f} ({rate['low']:.2f} to {rate['high']:.2f})" if rate else "-"


def _value(rate: Any) -> Any:
    return rate and rate["value"]


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _number(number: float | None) -> str:
    return "-" if number is None else f"{number:.3f}"
