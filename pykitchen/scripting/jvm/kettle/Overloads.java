package kettle;

import java.lang.reflect.*;
import java.util.*;
import java.util.stream.Collectors;

/** Chooses among methods of one name as Rhino does: the one that no other suits better in any argument. */
final class Overloads {

    static <T extends Executable> T chosen(String name, List<T> overloads, List<ScriptValue> given) {
        List<T> fitting = overloads
            .stream()
            .filter(each -> fits(each, given))
            .collect(Collectors.toList());
        if (fitting.isEmpty()) throw new ScriptCalls.Misuse("Can't find method " + called(name, given));
        List<T> best = unbeaten(fitting, given);
        if (best.size() > 1) best = leastStretched(best, given);
        if (best.size() == 1) return best.get(0);
        throw new ScriptCalls.Misuse(
            "The choice of Java method " + called(name, given) + " is ambiguous between " + best
        );
    }

    static Object[] arguments(Executable chosen, List<ScriptValue> given) {
        Class<?>[] types = chosen.getParameterTypes();
        Object[] arguments = new Object[types.length];
        int single = gathersRest(chosen, given) ? types.length - 1 : types.length;
        for (int at = 0; at < single; at++) arguments[at] = given.get(at).as(types[at]);
        if (single < types.length) arguments[single] = ScriptValue.array(
            given.subList(single, given.size()),
            types[single]
        );
        return arguments;
    }

    /** Unless the last parameter is given its array, or a null, as a whole. */
    private static boolean gathersRest(Executable method, List<ScriptValue> given) {
        if (!method.isVarArgs()) return false;
        int last = method.getParameterCount() - 1;
        return (
            given.size() != last + 1 ||
            given.get(last).distanceTo(method.getParameterTypes()[last]) == ScriptValue.NO_WAY
        );
    }

    private static boolean fits(Executable method, List<ScriptValue> given) {
        int count = method.getParameterCount();
        if (method.isVarArgs() ? given.size() < count - 1 : given.size() != count) return false;
        for (int at = 0; at < given.size(); at++) {
            if (given.get(at).distanceTo(typeAt(method, at, given)) == ScriptValue.NO_WAY) return false;
        }
        return true;
    }

    private static Class<?> typeAt(Executable method, int at, List<ScriptValue> given) {
        Class<?>[] types = method.getParameterTypes();
        return at >= types.length - 1 && gathersRest(method, given)
            ? types[types.length - 1].getComponentType()
            : types[at];
    }

    /** As in Java, gathering arguments is the last resort. */
    private static <T extends Executable> List<T> unbeaten(List<T> fitting, List<ScriptValue> given) {
        List<T> plain = fitting
            .stream()
            .filter(each -> !gathersRest(each, given))
            .collect(Collectors.toList());
        List<T> rivals = plain.isEmpty() ? fitting : plain;
        return rivals
            .stream()
            .filter(one -> rivals.stream().noneMatch(other -> beats(other, one, given)))
            .collect(Collectors.toList());
    }

    private static boolean beats(Executable one, Executable other, List<ScriptValue> given) {
        boolean isBetter = false;
        for (int at = 0; at < given.size(); at++) {
            Class<?> own = typeAt(one, at, given);
            Class<?> others = typeAt(other, at, given);
            if (own == others) continue;
            int distance = given.get(at).distanceTo(own);
            int othersDistance = given.get(at).distanceTo(others);
            boolean isNarrower =
                distance == ScriptValue.INSTANCE && distance == othersDistance && others.isAssignableFrom(own);
            if (distance >= othersDistance && !isNarrower) return false;
            isBetter = true;
        }
        return isBetter;
    }

    /** Some of our arrays stand where Rhino has Java's, which it would not find ambiguous. */
    private static <T extends Executable> List<T> leastStretched(List<T> best, List<ScriptValue> given) {
        if (given.stream().noneMatch(value -> value.kind == ScriptValue.Kind.ARRAY)) return best;
        List<T> ofObjects = new ArrayList<>(best);
        ofObjects.removeIf(method ->
            Arrays.stream(method.getParameterTypes()).anyMatch(
                type -> type.isArray() && type.getComponentType().isPrimitive()
            )
        );
        return ofObjects.isEmpty() ? best : ofObjects;
    }

    private static String called(String name, List<ScriptValue> given) {
        return (
            name +
            given
                .stream()
                .map(ScriptValue::typeName)
                .collect(Collectors.joining(",", "(", ")"))
        );
    }
}
