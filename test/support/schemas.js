// Makes a JSON Schema of each document from its type. The libraries for this read declarations, and cannot follow a type
// that is inferred from a function, or a list that is written as it is made. TypeScript's own checker can.
import path from "node:path";
import ts from "typescript";
import { ROOT } from "./files.js";

const { TypeFlags, SymbolFlags } = ts;

function converter(checker) {
  const definitions = {};
  const described = (symbol, schema) => {
    const text = symbol && ts.displayPartsToString(symbol.getDocumentationComment(checker)).replace(/\s+/g, " ");
    return text ? { description: text, ...schema } : schema;
  };

  function union(types) {
    const members = types.filter((type) => !(type.flags & TypeFlags.Undefined)).map(schemaOf);
    const words = members.filter((one) => typeof one.const === "string").map((one) => one.const);
    const rest = members.filter((one) => typeof one.const !== "string");
    const all = [
      ...(words.length > 0 ? [{ enum: words.sort() }] : []),
      ...new Map(rest.map((one) => [JSON.stringify(one), one])).values(),
    ];
    if (all.length === 1) return all[0];
    return all.every((one) => Object.keys(one).join() === "type")
      ? { type: all.map(({ type }) => type).reverse() }
      : { anyOf: all };
  }

  function object(type) {
    const properties = {};
    const required = [];
    for (const field of checker.getPropertiesOfType(type)) {
      const own = checker.getTypeOfSymbol(field);
      if (own.flags & TypeFlags.Undefined) continue;
      properties[field.name] = described(field, schemaOf(own));
      const mayLack =
        field.flags & SymbolFlags.Optional ||
        own.flags & TypeFlags.Unknown ||
        own.types?.some(({ flags }) => flags & TypeFlags.Undefined);
      if (!mayLack) required.push(field.name);
    }
    const others = type.getStringIndexType();
    return others
      ? { type: "object", additionalProperties: schemaOf(others) }
      : { type: "object", properties, required };
  }

  function schemaOf(type) {
    const { flags, symbol } = type;
    if (flags & TypeFlags.Unknown) return {};
    if (flags & TypeFlags.Null) return { type: "null" };
    if (flags & TypeFlags.BooleanLike) return { type: "boolean" };
    if (type.isLiteral()) return { const: type.value };
    if (flags & TypeFlags.StringLike) return { type: "string" };
    if (flags & TypeFlags.Number) return { type: "number" };
    if (type.isUnion()) return union(type.types);
    if (checker.isTupleType(type)) return { type: "array", items: union(checker.getTypeArguments(type)) };
    if (checker.isArrayType(type) || ["Generator", "Iterable"].includes(symbol?.name))
      return { type: "array", items: schemaOf(checker.getTypeArguments(type)[0]) };
    if (!(flags & (TypeFlags.Object | TypeFlags.Intersection)))
      throw new Error(`no schema for ${checker.typeToString(type)}`);
    if (!(symbol?.flags & SymbolFlags.Interface) || type.typeArguments?.length) return object(type);
    const name = symbol.name.replace(/Document$/, "");
    definitions[name] ??= described(symbol, object(type));
    return { $ref: `#/$defs/${name}` };
  }

  return { definitions, described, schemaOf };
}

/** By the names of the fields of `Documents`. */
export function schemasFromTypes() {
  const file = path.join(ROOT, "src/cli/documents.ts");
  const { config } = ts.readConfigFile(path.join(ROOT, "tsconfig.json"), ts.sys.readFile);
  const program = ts.createProgram([file], ts.convertCompilerOptionsFromJson(config.compilerOptions, ROOT).options);
  const checker = program.getTypeChecker();
  const documents = checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))
    .find(({ name }) => name === "Documents");
  const entries = checker.getPropertiesOfType(checker.getDeclaredTypeOfSymbol(documents)).map((field) => {
    const { definitions, described, schemaOf } = converter(checker);
    const schema = described(field, schemaOf(checker.getTypeOfSymbol(field)));
    return [field.name, { $schema: "https://json-schema.org/draft/2020-12/schema", ...schema, $defs: definitions }];
  });
  return Object.fromEntries(entries);
}
