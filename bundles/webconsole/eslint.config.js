import js from "@eslint/js";
import globals from "globals";

export default [
    js.configs.recommended,
    {
        languageOptions: { globals: globals.browser },
        rules: {
            eqeqeq: "error",
            "no-shadow": "error",
            "prefer-const": "error",
            "no-restricted-syntax": [
                "error",
                {
                    selector: "Identifier[name=/innerHTML|outerHTML|insertAdjacentHTML/i]",
                    message: "Pass text as a child, so that it is never parsed as markup.",
                },
            ],
        },
    },
];
