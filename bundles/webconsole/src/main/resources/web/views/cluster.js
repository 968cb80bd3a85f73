import { call, getStatus } from "../core/api.js";
import { count, plural } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { Fragment, h, tags } from "../core/ui.js";
import { badge, card, dataTable, empty, loaded, notice, numberCell } from "../parts/basics.js";
import { ConfirmButton } from "../parts/dialog.js";

const { a, div, h1, p, section, span, td, tr } = tags;

const MEMBER_BADGES = { UP: ["good", "Up"], JOINING: ["busy", "Joining"], DOWN: ["bad", "Down"] };

export const useCluster = () => useLoad("cluster", (signal) => getStatus("/cluster", signal), 1000);

const hasErrors = (member) => member.error || member.replicas.some((replica) => replica.error);

/** Returns the tone and the text of what is wrong with the members, or null if nothing is. */
export function clusterProblem(cluster) {
    const members = cluster?.members ?? [];
    for (const [tone, state, matches] of [
        ["bad", "down", (member) => member.state === "DOWN"],
        ["warn", "not able to take over", hasErrors],
        ["busy", "joining", (member) => member.state === "JOINING"],
    ]) {
        const found = members.filter(matches).length;
        if (found > 0) {
            return [tone, `${plural(found, "member")} ${found === 1 ? "is" : "are"} ${state}`];
        }
    }
    return null;
}

function removeButton(member) {
    const work = () => call("DELETE", `/cluster/members/${encodeURIComponent(member.name)}`);
    return h(
        ConfirmButton,
        { buttonText: "Remove…", title: `Remove ${member.name}?`, confirm: "Remove", danger: true, work },
        p("Its stores move to the other members, and its copies no longer count towards a majority."),
        p("It can join again only with an empty folder of logs."),
    );
}

function memberRows(member, own) {
    const errors = [
        member.error,
        ...member.replicas.map(({ store, error }) => error && member.state !== "DOWN" && `${store}: ${error}`),
    ].filter(Boolean);
    return h(
        Fragment,
        { key: member.name },
        tr(
            { class: errors.length > 0 && "joined" },
            td(span({ class: "name" }, member.name), member.name === own && span({ class: "muted" }, " (this one)")),
            td(badge(...MEMBER_BADGES[member.state])),
            td({ class: "muted wrap" }, member.address),
            numberCell(count(member.replicas.filter((replica) => replica.role === "LEADER").length)),
            numberCell(removeButton(member)),
        ),
        errors.length > 0 &&
            tr(
                td(
                    { colspan: 5, class: "problems" },
                    errors.map((error) => notice("warn", p(error))),
                ),
            ),
    );
}

function replicaCell(member, store) {
    const replica = member.replicas.find((each) => each.store === store);
    if (replica?.role === "LEADER") {
        return td(badge("good", "Leader"));
    }
    const lag = replica && (replica.lag === 0 ? "Up to date" : `${plural(replica.lag, "record")} behind`);
    return td(replica?.role === "JOINING" ? badge("busy", "Joining") : span({ class: "muted" }, lag ?? "Unknown"));
}

function overview(cluster) {
    const all = cluster.members;
    if (all.length === 0) {
        const hint = "Three machines keep capturing when one of them is lost. See docs/guides/cluster.md.";
        return section({ class: "card" }, empty("This is not a running cluster", cluster.error ?? hint));
    }
    const [tone, text] = clusterProblem(cluster) ?? ["good", "All members are up"];
    const stores = [...new Set(all.flatMap((member) => member.replicas.map((replica) => replica.store)))];
    const storeRow = (store) =>
        tr(
            { key: store },
            td(a({ class: "name", href: `#/stores/${store}` }, store)),
            all.map((member) => replicaCell(member, store)),
        );
    return [
        div({ class: "title" }, h1(span({ class: `light ${tone}` }), text)),
        card(
            "Members",
            dataTable(
                ["Member", "State", "Address", "#Stores led", ""],
                all.map((member) => memberRows(member, cluster.node)),
            ),
        ),
        stores.length > 0 &&
            card("Copies", dataTable(["Store", ...all.map((member) => member.name)], stores.map(storeRow))),
    ];
}

export const Cluster = ({ cluster }) => loaded(cluster, overview);
