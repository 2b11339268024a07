package kettle;

import java.lang.reflect.*;
import java.util.*;
import java.util.stream.Collectors;

/** What a script can use of a class: what it, or a class above it, offers in public. */
final class Members {

    private static final ClassValue<Members> KNOWN = new ClassValue<Members>() {
        protected Members computeValue(Class<?> type) { return new Members(type); }
    };

    private final Class<?> type;
    private final Map<String, Map<List<Class<?>>, Method>> methods = new TreeMap<>();
    private final Map<String, Field> fields = new TreeMap<>();

    private Members(Class<?> type) {
        this.type = type;
        gather(type);
    }

    static Members of(Class<?> type) { return KNOWN.get(type); }
    Field field(String name) { return fields.get(name); }

    List<Method> methods(String name, boolean onlyStatic) {
        Collection<Method> named = methods.getOrDefault(name, Collections.emptyMap()).values();
        return named
            .stream()
            .filter(method -> !onlyStatic || isStatic(method))
            .collect(Collectors.toList());
    }

    /** Its name; then lists of its methods, static methods, getters, fields and static fields. */
    Object[] described() {
        List<String> staticMethods = new ArrayList<>();
        List<String> getters = new ArrayList<>();
        methods.forEach((name, overloads) -> {
            if (overloads.values().stream().anyMatch(Members::isStatic)) staticMethods.add(name);
            if (name.matches("(get|is)[A-Z].*") && overloads.containsKey(Collections.emptyList())) getters.add(name);
        });
        return new Object[] {
            type.getName(),
            String.join(" ", methods.keySet()),
            String.join(" ", staticMethods),
            String.join(" ", getters),
            String.join(" ", fields.keySet()),
            fields.values().stream().filter(Members::isStatic).map(Field::getName).collect(Collectors.joining(" ")),
        };
    }

    private void gather(Class<?> holder) {
        if (holder == null) return;
        if (!isOpen(holder)) {
            gather(holder.getSuperclass());
            for (Class<?> face : holder.getInterfaces()) gather(face);
            return;
        }
        for (Field field : holder.getFields()) fields.putIfAbsent(field.getName(), field);
        for (Method method : holder.getMethods()) {
            Map<List<Class<?>>, Method> overloads = methods.computeIfAbsent(method.getName(), name ->
                new LinkedHashMap<>()
            );
            overloads.merge(Arrays.asList(method.getParameterTypes()), reachable(method), (first, other) ->
                first.isBridge() ? other : first
            );
        }
    }

    /** A public class may inherit a method from one that is not. */
    private static Method reachable(Method method) {
        try {
            if (!isOpen(method.getDeclaringClass())) method.setAccessible(true);
        } catch (RuntimeException ofTheJdk) {
            // calling it gives the error
        }
        return method;
    }

    /** From Java 9 on, its module must also export it. */
    private static boolean isOpen(Class<?> type) {
        if (!Modifier.isPublic(type.getModifiers()) || Proxy.isProxyClass(type)) return false;
        try {
            Object module = Class.class.getMethod("getModule").invoke(type);
            Object itsPackage = Class.class.getMethod("getPackageName").invoke(type);
            return (Boolean) module.getClass().getMethod("isExported", String.class).invoke(module, itsPackage);
        } catch (ReflectiveOperationException beforeJava9) {
            return true;
        }
    }

    private static boolean isStatic(Member member) { return Modifier.isStatic(member.getModifiers()); }
}
