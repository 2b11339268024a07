package kettle;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.*;

/** A script's array, object or function. It stays in the script, which is asked whenever Java looks at it. */
final class Lent {

    interface Holder {
        Lent lent();
    }

    final String number;
    private final ScriptCalls script;

    Lent(ScriptCalls script, String number) {
        this.script = script;
        this.number = number;
    }

    List<ScriptValue> items() { return script.callBack("items", number); }

    Object implementing(Class<?> face) {
        return Proxy.newProxyInstance(Lent.class.getClassLoader(), new Class<?>[] { face }, this::invoke);
    }

    private Object invoke(Object proxy, Method method, Object[] arguments) {
        if (method.getDeclaringClass() == Object.class) {
            if (method.getName().equals("equals")) return proxy == arguments[0];
            return method.getName().equals("hashCode") ? (Object) hashCode() : toString();
        }
        Object[] encoded = new Object[method.getParameterCount()];
        for (int at = 0; at < encoded.length; at++) encoded[at] = script
            .values()
            .encoded(arguments[at], method.getParameterTypes()[at]);
        ScriptValue result = script.callBack(Wire.behind(encoded, "invoke", number, method.getName())).get(0);
        return method.getReturnType() == void.class ? null : result.as(method.getReturnType());
    }

    public String toString() { return script.callBack("text", number).get(0).toString(); }

    final class AsList extends AbstractList<Object> implements Holder {

        public Lent lent() { return Lent.this; }
        public int size() { return (Integer) script.callBack("length", number).get(0).as(int.class); }
        public Object get(int at) { return script.callBack("item", number, at).get(0).as(Object.class); }
        public String toString() { return Lent.this.toString(); }
    }

    final class AsMap extends AbstractMap<Object, Object> implements Holder {

        public Lent lent() { return Lent.this; }
        public String toString() { return Lent.this.toString(); }

        public Set<Entry<Object, Object>> entrySet() {
            Map<Object, Object> copy = new LinkedHashMap<>();
            List<ScriptValue> entries = script.callBack("entries", number);
            for (int at = 0; at < entries.size(); at += 2) copy.put(
                entries.get(at).value,
                entries.get(at + 1).as(Object.class)
            );
            return Collections.unmodifiableMap(copy).entrySet();
        }
    }

    final class AsFunction implements Holder {

        public Lent lent() { return Lent.this; }
        public String toString() { return Lent.this.toString(); }
    }
}
